"""Where takes lie: the ``recordings`` key, and the folder that uvplugin itself writes to."""

from collections.abc import Collection, Sequence
from pathlib import Path

from uvplugin.errors import Mistakes, TakeError
from uvplugin.grammar.intents import Recording
from uvplugin.yamlnode import Node

MAX_TAKES = 20
AUDIO_SUFFIXES = {".wav", ".flac", ".ogg", ".opus", ".mp3"}


def voice_folder(intents: Path) -> Path:
    """It is read whenever ``intents`` is: inside a folder, or beside a file."""
    return intents / "voice" if intents.is_dir() else intents.parent / f"{intents.stem}.voice"


def takes_in(folder: Path) -> list[Path]:
    files = (f for f in folder.glob("[!.]*") if f.suffix.lower() in AUDIO_SUFFIXES)
    return sorted(files, key=lambda file: (len(file.name), file.name))


def read_recording(
    files: Sequence[Node], text: str, without: Collection[Path], mistakes: Mistakes
) -> Recording | None:
    """None if all its takes are missing, or among ``without``."""
    takes: dict[Path, Path] = {}
    for item in files:
        if (path := item.file()) in without:
            continue
        if not (found := takes_in(path) if path.is_dir() else [path] * path.exists()):
            problem = "holds no takes" if path.is_dir() else "does not exist"
            wanted = "expected an audio file, or a folder of them"
            mistakes.add(TakeError(f"{item.place}: {path} {problem}; {wanted}", path, item.line))
        takes |= {take.resolve(): take for take in found if take not in without}
    if len(takes) > MAX_TAKES:
        raise files[0].error(f"expected 1 to {MAX_TAKES} takes of one phrase, found {len(takes)}")
    return Recording(tuple(takes.values()), text, files[0]) if takes else None
