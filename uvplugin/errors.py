"""Defines the exceptions for problems that a user can fix, and collects them."""

import contextlib
import importlib
import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any

MAX_ERRORS = 100


class InputError(Exception):
    """A file, device or setting cannot be used. The message has a line for each error."""

    def __init__(self, message: str, path: Path | None = None, line: int | None = None) -> None:
        super().__init__(message)
        self.path, self.line = path, line  # of the first, where they are known

    @property
    def each(self) -> list["InputError"]:
        return [self]

    @classmethod
    def from_os_error(cls, path: Path | str, error: OSError) -> "InputError":
        return cls(f"{path}: {error.strerror or error}")

    @classmethod
    def lacking(cls, what: str, extra: str) -> "InputError":
        return cls(f"{what} needs the {extra} extra: in the checkout, pip install '.[{extra}]'")


def import_extra(module: str, what: str, extra: str) -> Any:
    """Imports an optional dependency, or raises InputError that names the extra with it."""
    try:
        return importlib.import_module(module)
    except ImportError as error:
        raise InputError.lacking(what, extra) from error


class TakeError(InputError):
    """``path`` is a take, or a folder of them, that is missing or unusable."""


class AbsenceError(InputError):
    """Something is missing, and may only have been lost with a line that could not be read."""

    name = ""  # of a list or a rule, which any file may define


class SeveralErrors(InputError):
    def __init__(self, errors: list[InputError]) -> None:
        super().__init__("\n".join(map(str, errors)), errors[0].path, errors[0].line)
        self._errors = errors

    @property
    def each(self) -> list[InputError]:
        return self._errors


class ErrorCollector:
    """Gathers errors, so that one run reports them all."""

    def __init__(self) -> None:
        self._found: dict[str, InputError] = {}
        self.unread: dict[Path, str] = {}  # what had to be skipped in each file

    def add(self, error: InputError) -> None:
        """Adds an error, and raises them all once there are more than anyone would read."""
        self._found |= {str(one): one for one in error.each if not self._is_excused(one)}
        if len(self._found) >= MAX_ERRORS:
            self.raise_if_any()

    @contextlib.contextmanager
    def collecting(self) -> Iterator[None]:
        try:
            yield
        except InputError as error:
            self.add(error)

    def raise_if_any(self) -> None:
        """Raises the errors, if there are any, sorted by file and line."""
        found = list(self._found.values())
        files = list(dict.fromkeys(text.partition(":")[0] for text in self._found))
        found.sort(key=lambda one: (files.index(str(one).partition(":")[0]), one.line or 0))
        if found:
            raise SeveralErrors(found) if found[1:] else found[0]

    def _is_excused(self, error: InputError) -> bool:
        if not isinstance(error, AbsenceError):
            return False
        if not error.name:
            return error.path in self.unread
        return any(re.search(rf"\b{re.escape(error.name)}\W?:", t) for t in self.unread.values())
