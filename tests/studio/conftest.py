"""The shared fixtures that this folder uses."""

from tests.support.browser import browser, chromium

__all__ = ["browser", "chromium"]
