"""Word models on disk, under a hash of everything that went into them. Any of it may be deleted."""

import contextlib
import hashlib
import io
import json
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any

import numpy as np
import platformdirs

import uvplugin
from uvplugin.errors import InputError
from uvplugin.grammar.intents import Recording
from uvplugin.storage import write_whole
from uvplugin.verify.bayes import read_arrays
from uvplugin.voice.learning import learn
from uvplugin.voice.pronunciation import Pronunciations
from uvplugin.voice.takes import TakeReader
from uvplugin.voice.word import Profile, Word

MAX_WORDS = 2000
_KEYS = ("means", "is_pause", "odd_takes", "text", *Profile._fields)


class WordCache:
    def __init__(self, reader: TakeReader, model: Path) -> None:
        self._reader = reader
        self._folder = platformdirs.user_cache_path("uvplugin") / "words"
        package = Path(uvplugin.__file__).parent
        networks = [model / "phones.onnx", model / "voice.onnx", package / "model/detector.onnx"]
        self._program = _digest([*networks, *sorted(package.rglob("*.py"))])

    def word(self, recording: Recording) -> Word:
        try:
            return self._word(recording.takes)
        except InputError as error:
            raise recording.source.error(str(error)) from error

    def _word(self, takes: Sequence[Path]) -> Word:
        path = self._folder / f"{_digest(takes, self._program).hex()}.npz"
        with contextlib.suppress(InputError):
            means, is_pause, odd_takes, text, *profiles = read_arrays(path, _KEYS)
            with contextlib.suppress(OSError):
                path.touch()
            pause_steps, (readings, decoys, shortfall) = json.loads(text.item())
            said = Pronunciations(tuple(map(tuple, readings)), tuple(map(tuple, decoys)), shortfall)
            return Word(means, is_pause, pause_steps, odd_takes, said, Profile._make(profiles))
        word = learn([self._reader.read(take) for take in takes])
        with contextlib.suppress(InputError, OSError):  # without a cache, starts are only slower
            self._keep(word, path)
        return word

    def _keep(self, word: Word, path: Path) -> None:
        self._folder.mkdir(0o700, parents=True, exist_ok=True)
        file = io.BytesIO()
        text = json.dumps([word.longest_pause_steps, word.pronunciations])
        values = (word.means, word.is_pause, word.odd_takes, text, *word.takes)
        arrays: dict[str, Any] = dict(zip(_KEYS, values, strict=True))
        np.savez(file, **arrays)
        write_whole(path, file.getvalue())
        by_last_use = sorted(self._folder.glob("*.npz"), key=lambda entry: entry.stat().st_mtime)
        for unused in by_last_use[:-MAX_WORDS]:
            unused.unlink()


def _digest(paths: Iterable[Path], start: bytes = b"") -> bytes:
    total = hashlib.sha256(start)
    for path in paths:
        try:
            with path.open("rb") as file:
                total.update(hashlib.file_digest(file, "sha256").digest())
        except OSError as error:
            raise InputError.from_os_error(path, error) from error
    return total.digest()
