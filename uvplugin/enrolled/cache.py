"""Caches the word models, so that each is trained once for each set of takes."""

import dataclasses
import json
from collections.abc import Callable, Collection
from pathlib import Path
from typing import TypeVar

from uvplugin.enrolled.pronunciation import Pronunciations
from uvplugin.enrolled.takes import Take, TakeReader
from uvplugin.enrolled.training import train_word
from uvplugin.enrolled.word import Profile, Word
from uvplugin.errors import ErrorCollector, InputError, TakeError
from uvplugin.grammar.intents import Recording
from uvplugin.grammar.recordings import without_unusable_takes
from uvplugin.util.cache import Cache, digest

MAX_CACHED_WORDS = 2000
_KEYS = ("means", "is_pause", "odd_takes", "text", *Profile._fields)

Read = TypeVar("Read")


class WordCache:
    def __init__(self, reader: TakeReader, model: Path) -> None:
        self._reader = reader
        self._cache = Cache("words", MAX_CACHED_WORDS)
        self._acoustic_model = digest([model / "phones.onnx", model / "voice.onnx"])

    def word(self, recording: Recording) -> Word:
        """Raises a TakeError for each take that cannot be used."""
        if (word := self._kept(key := self._key(recording))) is not None:
            return word
        word = train_word(self._read(recording))
        text = json.dumps([word.longest_pause_steps, word.pronunciations])
        values = (word.means, word.is_pause, word.odd_takes, text, *word.takes)
        self._cache.write(key, dict(zip(_KEYS, values, strict=True)))
        return word

    def check(self, recording: Recording) -> None:
        """Raises what ``word`` would, and trains nothing."""
        if self._kept(self._key(recording)) is None:
            self._read(recording)

    def usable(self, recording: Recording) -> tuple[Recording, list[str]]:
        """Without its unusable takes, and a note on each. Raises InputError if none is left."""

        def build(without: Collection[Path]) -> Recording:
            if not (takes := tuple(take for take in recording.takes if take not in without)):
                raise recording.source.error("expected at least one take that can be used")
            self.word(rest := dataclasses.replace(recording, takes=takes))
            return rest

        return without_unusable_takes(build)

    def _key(self, recording: Recording) -> bytes:
        return self._acoustic_model + b"".join(_of_takes(recording, lambda take: digest([take])))

    def _read(self, recording: Recording) -> list[Take]:
        return _of_takes(recording, self._reader.read)

    def _kept(self, key: bytes) -> Word | None:
        if (arrays := self._cache.read(key, _KEYS)) is None:
            return None
        means, is_pause, odd_takes, text, *profiles = arrays
        pause_steps, (readings, decoys, garbage_gap) = json.loads(text.item())
        said = Pronunciations(tuple(map(tuple, readings)), tuple(map(tuple, decoys)), garbage_gap)
        return Word(means, is_pause, pause_steps, odd_takes, said, Profile._make(profiles))


def _of_takes(recording: Recording, read: Callable[[Path], Read]) -> list[Read]:
    found, errors = [], ErrorCollector()
    for path in recording.takes:
        try:
            found.append(read(path))
        except InputError as error:
            errors.add(TakeError(f"{recording.source.place}: {error}", path))
    errors.raise_if_any()
    return found
