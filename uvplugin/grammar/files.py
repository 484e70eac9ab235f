"""Finds the intents files under the given paths, and skips backup copies."""

import re
from collections.abc import Iterable
from pathlib import Path

from uvplugin.grammar.recordings import voice_folder

SUFFIXES = {".yaml", ".yml"}
# Copies that editors, merge tools and file synchronisers leave under the same suffix.
_BACKUP = re.compile(
    r"^[.~#]|(?i:\.(bak|backup|old|orig)|~)\.\w+$|\.sync-conflict-|conflicted copy"
    r"|_(BACKUP|BASE|LOCAL|REMOTE)_\d+\."
)


def intents_files(paths: Iterable[Path]) -> list[Path]:
    return list({file.resolve(): file for path in paths for file in _yaml_files(path)}.values())


def _yaml_files(path: Path) -> list[Path]:
    if not path.is_dir():
        return [path, *(_yaml_files(own) if (own := voice_folder(path)).is_dir() else [])]
    return sorted(
        file
        for file in path.rglob("*")
        if file.suffix.lower() in SUFFIXES
        and not any(map(_BACKUP.search, file.relative_to(path).parts))
    )
