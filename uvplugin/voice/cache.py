"""Word models, trained once for each set of takes."""

import dataclasses
import json
from collections.abc import Callable, Collection
from pathlib import Path
from typing import TypeVar

from uvplugin.cache import Cache, digest
from uvplugin.errors import InputError, Mistakes, TakeError
from uvplugin.grammar.intents import Recording
from uvplugin.grammar.recordings import sparing_takes
from uvplugin.voice.learning import learn
from uvplugin.voice.pronunciation import Pronunciations
from uvplugin.voice.takes import Take, TakeReader
from uvplugin.voice.word import Profile, Word

MAX_WORDS = 2000
_KEYS = ("means", "is_pause", "odd_takes", "text", *Profile._fields)

Read = TypeVar("Read")


class WordCache:
    def __init__(self, reader: TakeReader, model: Path) -> None:
        self._reader = reader
        self._cache = Cache("words", MAX_WORDS)
        self._networks = digest([model / "phones.onnx", model / "voice.onnx"])

    def word(self, recording: Recording) -> Word:
        """Raises a TakeError for each take that cannot be used."""
        if (word := self._kept(key := self._key(recording))) is not None:
            return word
        word = learn(self._read(recording))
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

        return sparing_takes(build)

    def _key(self, recording: Recording) -> bytes:
        return self._networks + b"".join(_of_takes(recording, lambda take: digest([take])))

    def _read(self, recording: Recording) -> list[Take]:
        return _of_takes(recording, self._reader.read)

    def _kept(self, key: bytes) -> Word | None:
        if (arrays := self._cache.read(key, _KEYS)) is None:
            return None
        means, is_pause, odd_takes, text, *profiles = arrays
        pause_steps, (readings, decoys, shortfall) = json.loads(text.item())
        said = Pronunciations(tuple(map(tuple, readings)), tuple(map(tuple, decoys)), shortfall)
        return Word(means, is_pause, pause_steps, odd_takes, said, Profile._make(profiles))


def _of_takes(recording: Recording, read: Callable[[Path], Read]) -> list[Read]:
    found, mistakes = [], Mistakes()
    for path in recording.takes:
        try:
            found.append(read(path))
        except InputError as error:
            mistakes.add(TakeError(f"{recording.source.place}: {error}", path))
    mistakes.stop()
    return found
