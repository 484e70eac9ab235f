"""Finds the takes that a ``recordings`` key names, and leaves out the unusable ones."""

from collections.abc import Callable, Collection, Sequence
from pathlib import Path
from typing import TypeVar

from uvplugin.errors import ErrorCollector, InputError, SeveralErrors, TakeError
from uvplugin.grammar.intents import Recording
from uvplugin.yaml_schema.node import Node

MAX_TAKES = 20
AUDIO_SUFFIXES = {".wav", ".flac", ".ogg", ".opus", ".mp3"}

Built = TypeVar("Built")


def voice_folder(intents: Path) -> Path:
    """Returns where new takes are saved: inside an intents folder, or beside an intents file."""
    return intents / "voice" if intents.is_dir() else intents.parent / f"{intents.stem}.voice"


def takes_in(folder: Path) -> list[Path]:
    files = (f for f in folder.glob("[!.]*") if f.suffix.lower() in AUDIO_SUFFIXES)
    return sorted(files, key=lambda file: (len(file.name), file.name))


def read_recording(
    files: Sequence[Node], text: str, without: Collection[Path], errors: ErrorCollector
) -> Recording | None:
    """Returns None if all the takes are missing, or are among ``without``."""
    takes: dict[Path, Path] = {}
    for item in files:
        if (path := item.file()) in without:
            continue
        if not (found := takes_in(path) if path.is_dir() else [path] * path.exists()):
            problem = "holds no takes" if path.is_dir() else "does not exist"
            wanted = "expected an audio file, or a folder of them"
            errors.add(TakeError(f"{item.place}: {path} {problem}; {wanted}", path, item.line))
        takes |= {take.resolve(): take for take in found if take not in without}
    if len(takes) > MAX_TAKES:
        raise files[0].error(f"expected 1 to {MAX_TAKES} takes of one phrase, found {len(takes)}")
    return Recording(tuple(takes.values()), text, files[0]) if takes else None


def unusable_takes(error: InputError, known: Collection[Path]) -> dict[Path, InputError]:
    """Returns the takes that ``error`` names, apart from the ``known`` ones."""
    found = (one for one in error.each if isinstance(one, TakeError))
    return {one.path: one for one in found if one.path and one.path not in known}


def left_out(error: InputError) -> str:
    return f"{error} (that take is left out)"


def without_unusable_takes(build: Callable[[Collection[Path]], Built]) -> tuple[Built, list[str]]:
    """Retries ``build`` without each unusable take. Returns its result, and a note on each.

    If it fails for another reason, such as that no command is left, the error names them too.
    """
    unusable: dict[Path, InputError] = {}
    while True:
        try:
            return build(unusable), list(map(left_out, unusable.values()))
        except InputError as error:
            new = unusable_takes(error, unusable)
            if not new or not all(isinstance(one, TakeError) for one in error.each):
                if unusable:
                    raise SeveralErrors([*unusable.values(), *error.each]) from error
                raise
            unusable |= new
