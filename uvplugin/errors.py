"""The one exception for problems that a user can fix."""

from pathlib import Path


class InputError(Exception):
    """A file, device or setting cannot be used. The message is one line that names it."""

    @classmethod
    def from_os_error(cls, path: Path | str, error: OSError) -> "InputError":
        return cls(f"{path}: {error.strerror or error}")
