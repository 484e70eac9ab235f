"""Clips that the user has labelled: the sound and the label, and no more. See docs/own-voice.md."""

import hashlib
import json
from collections.abc import Iterable
from dataclasses import dataclass
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

from uvplugin.audio import Samples
from uvplugin.errors import InputError
from uvplugin.grammar.command import describe_command
from uvplugin.grammar.recordings import voice_folder
from uvplugin.storage import delete, wav_bytes, write_whole

VERSION = 1
MAX_CORRECTIONS = 200
FOLDER = "corrections.d"  # no enrolled phrase has a dot in its folder's name
SUFFIX = ".correction.json"


@dataclass(frozen=True)
class Correction:
    id: str
    intent: str | None  # None: it was no command
    slots: dict[str, Any]
    time: str
    clip: Path

    @property
    def was(self) -> str:
        return describe_command(self.intent or "no command", self.slots)

    @property
    def label(self) -> Path:
        return self.clip.with_name(self.id + SUFFIX)


def read_corrections(intents: Iterable[Path]) -> list[Correction]:
    """Those that belong to these intents files and folders, oldest first."""
    folders = (path if path.is_dir() else voice_folder(path) for path in intents)
    labels = {f.resolve(): f for folder in folders for f in folder.rglob(f"[!.]*{SUFFIX}")}
    return sorted(map(_read, labels.values()), key=lambda found: (found.time, found.id))


def write_correction(
    intents: Path, samples: Samples, intent: str | None, slots: dict[str, Any]
) -> Correction:
    """A clip has one label, so a new one replaces the old."""
    audio = wav_bytes(samples)
    name = hashlib.sha256(audio).hexdigest()[:8]
    time = datetime.now(UTC).isoformat(timespec="milliseconds")
    correction = Correction(
        name, intent, slots, time, voice_folder(intents) / FOLDER / f"{name}.wav"
    )
    label = json.dumps({"version": VERSION, "intent": intent, "slots": slots, "time": time})
    write_whole(correction.clip, audio)
    write_whole(correction.label, f"{label}\n".encode())
    return correction


def undo_correction(intents: Iterable[Path], name: str) -> Correction:
    if not (found := [one for one in read_corrections(intents) if one.id == name]):
        raise InputError(f"no correction is called {name!r}; 'uvplugin correct --list' names them")
    for correction in found:
        delete(correction.label)
        delete(correction.clip)
    return found[0]


def _read(path: Path) -> Correction:
    name = path.name.removesuffix(SUFFIX)
    try:
        label = json.loads(path.read_bytes())
    except OSError as error:
        raise InputError.from_os_error(path, error) from error
    except (ValueError, RecursionError):
        label = None
    match label:
        case {"version": int(version)} if version > VERSION:
            raise InputError(f"{path}: written by a later uvplugin; expected version {VERSION}")
        case {
            "version": 1,
            "intent": str() | None as intent,
            "slots": dict(slots),
            "time": str(time),
        }:
            return Correction(name, intent, slots, time, path.with_name(f"{name}.wav"))
    raise InputError(f"{path}: damaged; expected JSON with version, intent, slots and time")
