"""Speakers who say the same words several times, to train and fit own-voice recognition on."""

import collections
import zlib
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np
from numpy.random import Generator

from training.corpora import RESERVED_WORDS, is_held_out
from training.cuts import cut
from training.store import Utterance
from uvplugin.audio import Samples
from uvplugin.audio.files import read_audio

# Corpora that name their speakers.
CORPORA = {"librispeech", "kathleen", "speechocean", "an4", "speech_commands", "common_voice"}
MIN_TICKS, MAX_TICKS = 30, 110
MIN_WORDS = 10

Source = Path | tuple[Utterance, int]  # a file, or a word in aligned speech


class Speaker(NamedTuple):
    corpus: str
    words: dict[str, list[Source]]  # English words go by their phones


def samples_of(source: Source) -> Samples:
    if isinstance(source, Path):
        return read_audio(source)
    utterance, index = source
    return cut(utterance, index, index, 15).samples


def arabic(root: Path, held_out: bool) -> list[Speaker]:
    """The Arabic Speech Commands Dataset. Every third speaker is held out.

    So is one word in five, which lets the held-out speakers show how the network meets new words.
    """
    speakers: dict[int, dict[str, list[Source]]] = collections.defaultdict(dict)
    for path in sorted((root / "dataset").glob("*/*.wav")):
        number, word = int(path.name.split("_")[0]), path.parent.name
        if (number % 3 == 0) == held_out and (held_out or not is_new_word(word)):
            speakers[number].setdefault(word, []).append(path)
    return [Speaker("arabic", words) for words in speakers.values()]


def is_new_word(word: str) -> bool:
    return zlib.crc32(word.encode()) % 5 == 0


def english(utterances: Sequence[Utterance], held_out: bool) -> list[Speaker]:
    speakers: dict[tuple[str, str], dict[str, list[Source]]] = collections.defaultdict(dict)
    for utterance in utterances:
        if utterance.corpus in CORPORA and is_held_out(utterance.speaker) == held_out:
            words = speakers[utterance.corpus, utterance.speaker]
            for index, word in enumerate(utterance.words):
                is_whole = MIN_TICKS <= word.bounds[-1] - word.bounds[0] <= MAX_TICKS
                if is_whole and word.text not in RESERVED_WORDS:
                    words.setdefault(" ".join(word.phones), []).append((utterance, index))
    return [Speaker(key[0], words) for key, words in speakers.items() if len(words) >= MIN_WORDS]


def alike_words(rng: Generator, speaker: Speaker, count: int) -> list[str]:
    """Runs of words that begin or end alike, mostly ones that were said more than once."""
    words = [w for w, said in speaker.words.items() if len(said) > 1 or rng.random() < 0.1]
    if len(words) < count:
        words = list(speaker.words)
    direction = rng.choice([1, -1])
    words.sort(key=lambda word: word.split()[::direction])
    starts = rng.integers(len(words), size=4 * count)
    runs = (starts[:, None] + np.arange(4)).ravel() % len(words)
    return [words[index] for index in list(dict.fromkeys(runs.tolist()))[:count]]
