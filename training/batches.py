"""Batches of examples for the phone network, drawn on every core."""

import collections
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np
import torch
from numpy.random import Generator
from torch import Tensor
from torch.utils import data

from training.examples import Examples
from training.store import Utterance
from uvplugin.acoustic.features import N_MELS, STRIDE

# In frames, with how often each is drawn. They are few, so that kernels are reused.
LENGTHS = {
    80: 0.07,
    100: 0.1,
    128: 0.1,
    160: 0.1,
    228: 0.16,
    320: 0.2,
    456: 0.15,
    640: 0.09,
    1066: 0.03,
}

ECHO_LAG = 150


class Batch(NamedTuple):
    log_mels: Tensor
    keep: Tensor  # a mask for them
    phones: Tensor  # of all the examples, in a row
    n_phones: Tensor
    ticks: Tensor
    edges: Tensor
    is_transcribed: Tensor

    def to(self, device: str) -> "Batch":
        moved = Batch(*(part.to(device, non_blocking=True) for part in self))
        return moved._replace(n_phones=self.n_phones)  # CTC reads these on the CPU


class Batches(data.IterableDataset):
    """Without end. Each worker of a loader has rooms and a seed of its own."""

    def __init__(
        self,
        utterances: Sequence[Utterance],
        noise: Path,
        seconds: float,
        harsh: float,
        seed: int,
    ) -> None:
        self._utterances, self._noise, self._harshness, self._seed = utterances, noise, harsh, seed
        self._n_frames = int(100 * seconds)

    def __iter__(self) -> Iterator[Batch]:
        worker = data.get_worker_info()
        rng = np.random.default_rng([self._seed, worker.id if worker else 0])
        examples = Examples(rng, self._utterances, self._noise)
        while True:
            length = int(rng.choice(list(LENGTHS), p=list(LENGTHS.values())))
            drawn = [
                examples.draw(length, self._harshness)
                for _ in range(max(self._n_frames // length, 1))
            ]
            yield Batch(
                torch.from_numpy(np.stack([one.log_mels for one in drawn])),
                masks(rng, len(drawn), length),
                torch.tensor([phone for one in drawn for phone in one.phones], dtype=torch.long),
                torch.tensor([len(one.phones) for one in drawn]),
                torch.from_numpy(np.stack([one.ticks[::STRIDE] for one in drawn])),
                torch.from_numpy(np.stack([one.edges[::STRIDE] for one in drawn])),
                torch.tensor([one.is_transcribed for one in drawn]),
            )


def echoed(batches: Iterable[Batch]) -> Iterator[Batch]:
    """Every second one comes again later, under other masks: a GPU outruns the drawing."""
    waiting: collections.deque[Batch] = collections.deque()
    for index, batch in enumerate(batches):
        yield batch
        if index % 2:
            waiting.append(batch._replace(keep=batch.keep.flip(0)))
        if len(waiting) > ECHO_LAG:
            yield waiting.popleft()


def masks(rng: Generator, n_examples: int, n_frames: int) -> Tensor:
    """SpecAugment, with gaps in time too short to hide a phone."""
    keep = np.ones((n_examples, n_frames, N_MELS), bool)
    for mask in keep[: n_examples * 2 // 3]:
        for band in rng.integers(N_MELS, size=2):
            mask[:, band : band + rng.integers(13)] = False
        for frame in rng.integers(n_frames, size=n_frames // 70):
            mask[frame : frame + rng.integers(5)] = False
    return torch.from_numpy(keep)
