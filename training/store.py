"""Aligned speech on disk: ``NAME.pcm`` (int16) indexed by ``NAME.jsonl``."""

import json
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from training.corpora import UNTOLD
from uvplugin.audio import Samples

TICK_SAMPLES = 160  # alignments count in 10 ms ticks


class Word(NamedTuple):
    text: str
    phones: list[str]
    bounds: list[int]  # ticks; one more than there are phones


@dataclass(frozen=True)
class Utterance:
    corpus: str
    speaker: str
    words: list[Word]
    pcm: NDArray[np.int16]

    def samples(self, start_tick: int, end_tick: int) -> Samples:
        pcm = self.pcm[start_tick * TICK_SAMPLES : end_tick * TICK_SAMPLES]
        return np.asarray(pcm, np.float32) / np.float32(32768)


def write(folder: Path, corpus: str, utterances: Iterable[Utterance]) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    with (folder / f"{corpus}.pcm").open("wb") as pcm:
        rows = []
        for utterance in utterances:
            row = [utterance.speaker, pcm.tell() // 2, len(utterance.pcm), utterance.words]
            rows.append(json.dumps(row) + "\n")
            pcm.write(utterance.pcm.tobytes())
    (folder / f"{corpus}.jsonl").write_text("".join(rows))


def read(folder: Path, with_untranscribed: bool = False) -> list[Utterance]:
    utterances = []
    for index in sorted(folder.glob("*.jsonl")):
        pcm = np.asarray(np.memmap(index.with_suffix(".pcm"), np.int16, "r"))
        for speaker, start, length, words in map(json.loads, index.read_text().splitlines()):
            aligned = [Word(*word) for word in words]
            utterances.append(Utterance(index.stem, speaker, aligned, pcm[start : start + length]))
    return [one for one in utterances if with_untranscribed or one.words[0].text != UNTOLD]
