"""Where takes lie: the ``recordings`` key, and the folder that uvplugin itself writes to."""

from pathlib import Path

from uvplugin.grammar.intents import Recording
from uvplugin.yamlfile import Node

MAX_TAKES = 20
AUDIO_SUFFIXES = {".wav", ".flac", ".ogg", ".opus", ".mp3"}


def voice_folder(intents: Path) -> Path:
    """It is read whenever ``intents`` is: inside a folder, or beside a file."""
    return intents / "voice" if intents.is_dir() else intents.parent / f"{intents.stem}.voice"


def takes_in(folder: Path) -> list[Path]:
    files = (f for f in folder.glob("[!.]*") if f.suffix.lower() in AUDIO_SUFFIXES)
    return sorted(files, key=lambda file: (len(file.name), file.name))


def read_recording(node: Node, text: str) -> Recording:
    takes: dict[Path, Path] = {}
    for item in node.sequence():
        if not (path := item.file()).exists():
            raise item.error(f"{path} does not exist; expected an audio file, or a folder of them")
        takes |= {take.resolve(): take for take in (takes_in(path) if path.is_dir() else [path])}
    if not 1 <= len(takes) <= MAX_TAKES:
        raise node.error(f"expected 1 to {MAX_TAKES} takes of one phrase, found {len(takes)}")
    return Recording(tuple(takes.values()), text, node)
