"""Word models, trained once for each set of takes."""

import json
from pathlib import Path

from uvplugin.cache import Cache, digest
from uvplugin.errors import InputError, TakeError
from uvplugin.grammar.intents import Recording
from uvplugin.voice.learning import learn
from uvplugin.voice.pronunciation import Pronunciations
from uvplugin.voice.takes import TakeReader
from uvplugin.voice.word import Profile, Word

MAX_WORDS = 2000
_KEYS = ("means", "is_pause", "odd_takes", "text", *Profile._fields)


class WordCache:
    def __init__(self, reader: TakeReader, model: Path) -> None:
        self._reader = reader
        self._cache = Cache("words", MAX_WORDS)
        self._networks = digest([model / "phones.onnx", model / "voice.onnx"])

    def word(self, recording: Recording) -> Word:
        key, takes = self._networks, []
        try:
            for path in recording.takes:
                key += digest([path])
            if (word := self._kept(key)) is not None:
                return word
            for path in recording.takes:
                takes.append(self._reader.read(path))
        except InputError as error:
            raise TakeError(f"{recording.source.place}: {error}", path) from error
        word = learn(takes)
        text = json.dumps([word.longest_pause_steps, word.pronunciations])
        values = (word.means, word.is_pause, word.odd_takes, text, *word.takes)
        self._cache.write(key, dict(zip(_KEYS, values, strict=True)))
        return word

    def _kept(self, key: bytes) -> Word | None:
        if (arrays := self._cache.read(key, _KEYS)) is None:
            return None
        means, is_pause, odd_takes, text, *profiles = arrays
        pause_steps, (readings, decoys, shortfall) = json.loads(text.item())
        said = Pronunciations(tuple(map(tuple, readings)), tuple(map(tuple, decoys)), shortfall)
        return Word(means, is_pause, pause_steps, odd_takes, said, Profile._make(profiles))
