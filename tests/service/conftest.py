"""The shared fixtures that this folder uses."""

from tests.support.fixtures import folder, real

__all__ = ["folder", "real"]
