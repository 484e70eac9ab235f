"""Stores an enrolled phrase as a folder of takes, and a YAML file that names the folder.

The YAML is written once. Takes come and go as files, so whatever the user adds to it stays.
"""

import contextlib
import hashlib
import json
import re
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import yaml

from uvplugin.audio import Samples
from uvplugin.errors import InputError
from uvplugin.grammar.recordings import MAX_TAKES, takes_in, voice_folder
from uvplugin.util.storage import delete, remove_unfinished, wav_bytes, write_whole

MAX_NAME_CHARS = 48
_HEADER = "# Written once by 'uvplugin enroll'. You may edit it: see docs/own-voice.md.\n"


@dataclass(frozen=True)
class Phrase:
    intents: Path  # the file or folder that it belongs to
    name: str  # the intent, or the list's value
    slots: dict[str, Any] = field(default_factory=dict)
    in_list: str | None = None
    text: str | None = None  # tells apart several phrases for one command

    def __post_init__(self) -> None:
        texts = [self.name, self.in_list, self.text, *self.slots, *self.slots.values()]
        if odd := [text for text in texts if not str(text).isprintable()]:
            raise InputError(f"{odd[0]!r}: expected a name without control characters")

    @property
    def folder(self) -> Path:
        parts = [self.in_list, self.name, *map(str, self.slots.values()), self.text]
        name = re.sub("[^A-Za-z0-9_]+", "-", " ".join(filter(None, parts)))[:MAX_NAME_CHARS]
        if name != self.name:
            identity = json.dumps([self.in_list, self.name, self.slots, self.text], sort_keys=True)
            name = f"{name}-{hashlib.sha256(identity.encode()).hexdigest()[:6]}".lstrip("-")
        return voice_folder(self.intents) / name

    @property
    def yaml_file(self) -> Path:
        return self.folder.with_suffix(".yaml")

    @property
    def takes(self) -> list[Path]:
        return takes_in(self.folder)

    def add(self, samples: Samples) -> Path:
        """The same sound is kept once, so an import that was interrupted can be repeated."""
        audio, takes = wav_bytes(samples), self.takes
        ending = f"-{hashlib.sha256(audio).hexdigest()[:6]}.wav"
        if (take := next((t for t in takes if t.name.endswith(ending)), None)) is None:
            if len(takes) >= MAX_TAKES:
                raise InputError(f"{self.folder}: expected at most {MAX_TAKES} takes; remove some")
            number = 1 + max(filter(None, map(take_number, takes)), default=0)
            write_whole(take := self.folder / f"{number}{ending}", audio)
        if not self.yaml_file.exists():
            write_whole(self.yaml_file, self._yaml())
        return take

    def remove(self, number: int | None = None) -> Path | None:
        """One take, or all. With the last goes the YAML; if it was edited, returns its new name."""
        takes = self.takes
        doomed = [take for take in takes if number in (None, take_number(take))]
        if not doomed and (
            number is not None or not (self.yaml_file.exists() or self.folder.exists())
        ):
            what = "such phrase" if number is None else f"take {number}"
            raise InputError(f"{self.folder}: no {what}; 'uvplugin enroll --list' names them")
        kept = self._retire_yaml() if doomed == takes and self.yaml_file.exists() else None
        for take in doomed:
            delete(take)
        remove_unfinished(self.folder)
        with contextlib.suppress(OSError):  # it still holds something
            self.folder.rmdir()
        return kept

    def _retire_yaml(self) -> Path | None:
        try:
            written = self.yaml_file.read_bytes()
        except OSError as error:
            raise InputError.from_os_error(self.yaml_file, error) from error
        kept = None
        if written != self._yaml():
            kept = self.folder.with_suffix(f".{hashlib.sha256(written).hexdigest()[:6]}.removed")
            write_whole(kept, written)
        delete(self.yaml_file)
        return kept

    def _yaml(self) -> bytes:
        entry: dict[str, Any] = {"recordings": f"{self.folder.name}/"}
        if self.in_list is None:
            entry |= {key: v for key, v in (("slots", self.slots), ("text", self.text)) if v}
            content: dict[str, Any] = {"intents": {self.name: {"data": [entry]}}}
        else:
            content = {"lists": {self.in_list: {"values": [entry | {"out": self.name}]}}}
        return (_HEADER + yaml.safe_dump(content, allow_unicode=True, sort_keys=False)).encode()


def take_number(take: Path) -> int | None:
    number = re.match("[0-9]+", take.name)
    return int(number[0]) if number else None
