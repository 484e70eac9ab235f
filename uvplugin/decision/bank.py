"""Holds the phone scores of other people's talk, packed small. No audio can be had from it."""

import zlib
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from uvplugin.acoustic.features import Frames, Vector
from uvplugin.acoustic.phones import NO_PHONE, PHONES
from uvplugin.acoustic.scores import EDGE_NATS, N_EDGES, PhoneScores
from uvplugin.model import BANK_FILE
from uvplugin.util.storage import read_arrays

# A clip is no danger unless a command comes this close to it, with so much more for each phone.
DEPTH_NATS, PHONE_NATS = 7.0, 1.0
N_AT_ONCE = 40  # a sentence takes 0.2 MB as it is searched
# A score is kept as one of these, which lie closer where it matters more.
LOG_LEVELS = -np.array([0, 0.3, 0.8, 1.6, 2.7, 4.2, 6, 9.5], np.float32)
EDGE_LEVELS = np.linspace(-EDGE_NATS, EDGE_NATS, 13, dtype=np.float32)
SKETCH_LEVELS = np.where(LOG_LEVELS < -DEPTH_NATS, -np.inf, LOG_LEVELS).astype(np.float32)
_WIDTH = 2 * len(PHONES) + N_EDGES + 1


class Bank(NamedTuple):
    per_hour: Vector  # how often each clip is heard in an hour of talk
    n_sentences: NDArray[np.intp]  # these come first; the rest are short cuts and single words
    # For a first look: the CTC scores behind the best, with each run of blanks as one frame.
    sketches: NDArray[np.uint8]
    sketch_ends: NDArray[np.intp]
    packed: NDArray[np.uint8]  # each clip is compressed by itself, as few are ever opened
    packed_ends: NDArray[np.intp]
    # Rows of (log odds, times an hour) for one recorded phrase, alone and spotted inside talk.
    recorded: Vector
    recorded_spots: Vector

    @classmethod
    def load(cls, folder: Path) -> "Bank":
        return cls._make(read_arrays(folder / BANK_FILE, cls._fields))

    def save(self, folder: Path) -> None:
        np.savez_compressed(folder / BANK_FILE, **self._asdict())

    def clip(self, index: int) -> PhoneScores:
        start, end = self.packed_ends[index - 1] if index else 0, self.packed_ends[index]
        data = zlib.decompress(self.packed[start:end].tobytes())
        codes = np.frombuffer(data, np.uint8).reshape(_WIDTH, -1).T
        ctc, frames, edges = np.hsplit(codes, [len(PHONES), 2 * len(PHONES)])
        return PhoneScores(LOG_LEVELS[ctc], LOG_LEVELS[frames], EDGE_LEVELS[edges])

    def sketched(self, n_clips: int) -> Iterator[tuple[Frames, list[int]]]:
        """The first clips' sketches, some at a time, with where each ends."""
        start = 0
        for first in range(0, n_clips, N_AT_ONCE):
            ends = self.sketch_ends[first : min(first + N_AT_ONCE, n_clips)]
            logs = SKETCH_LEVELS.take(self.sketches[start : ends[-1]])
            logs += PHONE_NATS * (logs[:, NO_PHONE, None] < 0).astype(np.float32)
            yield logs, (ends - start).tolist()
            start = ends[-1]
