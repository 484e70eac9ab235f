"""The exceptions for problems that a user can fix."""

from pathlib import Path


class InputError(Exception):
    """A file, device or setting cannot be used. The message is one line that names it."""

    def __init__(self, message: str, path: Path | None = None) -> None:
        super().__init__(message)
        self.path = path  # the file at fault, where it is known

    @classmethod
    def from_os_error(cls, path: Path | str, error: OSError) -> "InputError":
        return cls(f"{path}: {error.strerror or error}")

    @classmethod
    def lacking(cls, what: str, extra: str) -> "InputError":
        return cls(f"{what} needs the {extra} extra: in the checkout, pip install '.[{extra}]'")


class TakeError(InputError):
    """``path`` is a take, or a folder of them, that is missing or unusable."""
