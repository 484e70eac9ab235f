"""Edits the intents files, so that neither an error nor a stale copy reaches the disk."""

import difflib
import hashlib
import threading
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from uvplugin.errors import InputError
from uvplugin.grammar.compiler import compile_grammar
from uvplugin.grammar.files import intents_files
from uvplugin.grammar.loader import Assist, load_intents
from uvplugin.util.storage import write_whole
from uvplugin.yaml_schema.parse import yaml_bytes, yaml_text

FIRST_FILE = "commands.yaml"


class Editing:
    def __init__(self, intents: Sequence[Path], assist: Assist | None) -> None:
        self._intents, self._assist = intents, assist
        self._saving = threading.Lock()

    def names(self) -> list[str]:
        """Lists the only files that can be read or written."""
        return list(map(str, intents_files(self._intents) or [self._intents[0] / FIRST_FILE]))

    def open(self, name: str) -> dict[str, Any]:
        data = _bytes(path := self._path(name))
        return {"text": _text(path, data), "version": _version(data)}

    def errors(self, name: str, text: str) -> list[dict[str, Any]]:
        """Lists all errors. One ``is_new`` if it is in this file, or if the draft causes it."""
        path = self._path(name)
        found = self._errors({path: text.encode()})
        here = [error for error in found if str(error).startswith(f"{path}:")]
        old = set(map(str, self._errors({}))) if len(here) < len(found) else set()
        return [
            {
                "line": error.line if error in here else None,
                "text": str(error).removeprefix(f"{path}:{error.line}: "),
                "is_new": error in here or str(error) not in old,
            }
            for error in found
        ]

    def save(self, name: str, text: str, version: str) -> dict[str, Any]:
        """Saves unless it has new errors, or the file is no longer the ``version`` edited."""
        path, errors = self._path(name), self.errors(name, text)
        with self._saving:
            if _version(data := _bytes(path)) != version:
                lines = _text(path, data).splitlines(), text.splitlines()
                changes = difflib.unified_diff(*lines, "on disk", "yours", n=1, lineterm="")
                return {"outcome": "changed", "version": _version(data), "changes": list(changes)}
            if any(error["is_new"] for error in errors):
                return {"outcome": "mistakes", "mistakes": errors}
            data = text.replace("\n", "\r\n" if b"\r\n" in data else "\n").encode()
            write_whole(path.resolve(), data)
        return {"outcome": "saved", "version": _version(data), "mistakes": errors}

    def _path(self, name: str) -> Path:
        if name not in self.names():
            raise InputError(f"{name}: not one of the intents files, or no longer")
        return Path(name)

    def _errors(self, drafts: dict[Path, bytes]) -> list[InputError]:
        paths = [*self._intents, *drafts]
        try:
            compile_grammar(load_intents(paths, True, self._assist, drafts))
        except InputError as error:
            return error.each
        return []


def _bytes(path: Path) -> bytes:
    return yaml_bytes(path) if path.exists() else b""


def _text(path: Path, data: bytes) -> str:
    return yaml_text(path, data).replace("\r\n", "\n")


def _version(data: bytes) -> str:
    return hashlib.sha256(data).hexdigest()
