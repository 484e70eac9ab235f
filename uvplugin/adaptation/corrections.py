"""Stores the clips that the user has labelled, and nothing else. See docs/own-voice.md."""

import contextlib
import dataclasses
import hashlib
import json
import os
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

from uvplugin.audio import Samples
from uvplugin.enrolled.takes import read_clip
from uvplugin.errors import InputError
from uvplugin.grammar.command import describe_command
from uvplugin.grammar.label import Label
from uvplugin.grammar.recordings import voice_folder
from uvplugin.util.storage import (
    delete,
    remove_unfinished,
    tidying,
    wav_bytes,
    write_whole,
    writing_in,
)

CORRECTION_VERSION = 1
MAX_CORRECTIONS = 200
FOLDER = "corrections.d"  # no enrolled phrase has a dot in its folder's name
SUFFIX = ".correction.json"
ID_CHARS = 8


@dataclass(frozen=True)
class Correction:
    id: str
    intent: str | None  # None: it was no command
    slots: dict[str, Any]
    time: str
    clip: Path
    area: str | None = None  # where it was said, if that is known
    problem: str | None = None  # why it is not in force

    @property
    def was(self) -> str:
        if self.problem and not self.intent:
            return "unusable"
        return describe_command(self.intent or "no command", self.slots)

    @property
    def label(self) -> Label:
        return Label(self.intent, self.slots, self.area)

    @property
    def label_file(self) -> Path:
        return self.clip.with_name(self.id + SUFFIX)


def read_corrections(intents: Iterable[Path]) -> list[Correction]:
    """Those that belong to these intents files and folders, oldest first. No clip is opened."""
    folders = (path if path.is_dir() else voice_folder(path) for path in intents)
    labels = {os.path.realpath(f): f for folder in folders for f in folder.rglob(f"[!.]*{SUFFIX}")}
    return sorted(map(_read, labels.values()), key=lambda found: (found.time, found.id))


def checked(correction: Correction) -> Correction:
    """With a problem also if its clip cannot be read."""
    try:
        read_clip(correction.clip)
    except InputError as error:
        return dataclasses.replace(correction, problem=correction.problem or str(error))
    return correction


def write_correction(intents: Path, samples: Samples, label: Label) -> Correction:
    """A clip has one label, so a new one replaces the old."""
    audio = wav_bytes(samples)
    name = hashlib.sha256(audio).hexdigest()[:ID_CHARS]
    time, clip = _written(datetime.now(UTC)), voice_folder(intents) / FOLDER / f"{name}.wav"
    correction = Correction(name, label.intent, label.slots, time, clip, label.area)
    content = {
        "version": CORRECTION_VERSION,
        "intent": label.intent,
        "slots": label.slots,
        "time": time,
    }
    text = json.dumps(content | ({"area": label.area} if label.area else {}))
    remove_leftovers([intents])
    with writing_in(clip):  # until it has its label, the clip looks like a leftover
        write_whole(clip, audio)
        write_whole(correction.label_file, f"{text}\n".encode())
    return correction


def undo_correction(intents: Sequence[Path], name: str) -> Correction:
    remove_leftovers(intents)
    if not (found := [one for one in read_corrections(intents) if one.id == name]):
        raise InputError(f"no correction is called {name!r}; 'uvplugin correct --list' names them")
    for correction in found:
        delete(correction.clip)  # first, so that no sound outlasts the entry that lists it
        delete(correction.label_file)
    return found[0]


def remove_leftovers(intents: Iterable[Path]) -> None:
    """What a kill left in their voice folders: unfinished files, and clips without a label."""
    for voice in map(voice_folder, intents):
        for folder, _, _ in os.walk(voice):
            remove_unfinished(Path(folder))
        with tidying(voice / FOLDER) as is_alone:
            for clip in (voice / FOLDER).glob(f"{'[0-9a-f]' * ID_CHARS}.wav") if is_alone else []:
                if not os.path.lexists(clip.with_name(clip.stem + SUFFIX)):
                    delete(clip)


def _written(time: datetime) -> str:
    return time.isoformat(timespec="milliseconds")


def _read(path: Path) -> Correction:
    name = path.name.removesuffix(SUFFIX)
    clip = path.with_name(f"{name}.wav")
    problem = f"{path}: damaged; expected JSON with version, intent, slots and time"
    try:
        content = json.loads(path.read_bytes())
    except OSError as error:
        content, problem = None, str(InputError.from_os_error(path, error))
    except (ValueError, RecursionError):
        content = None
    match content:
        case {"version": int(version)} if version > CORRECTION_VERSION:
            problem = f"{path}: written by a later uvplugin; expected version {CORRECTION_VERSION}"
        case {
            "version": 1,
            "intent": str() | None as intent,
            "slots": dict(slots),
            "time": str(time),
        } if isinstance(area := content.get("area"), str | None):
            return Correction(name, intent, slots, time, clip, area)
    changed = datetime.now(UTC)
    with contextlib.suppress(OSError):
        changed = datetime.fromtimestamp(path.lstat().st_mtime, UTC)
    return Correction(name, None, {}, _written(changed), clip, problem=problem)
