"""The shared fixtures that this folder uses."""

from tests.support.fixtures import folder, home, web

__all__ = ["folder", "home", "web"]
