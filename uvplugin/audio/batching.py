"""Batches idle audio, because each read and each detector call has a fixed cost."""

import collections
from collections.abc import Callable, Iterable, Iterator

import numpy as np

from uvplugin.audio import SAMPLE_RATE, Samples

# No command begins and is decided on within either of these.
BATCH_S = 0.2  # of any idle audio
SOURCE_DELAY_S = 0.4  # how long a live source may gather steady audio before it hands it over
STEADY_BATCH_S = 1.0
RISE = 1.5  # of the peak, over the lowest of the last few calls
N_PEAKS = 8

MaxDelay = Callable[[], float]  # tells a live source how many seconds it may gather now


class IdleBatcher:
    """Nothing is dropped, so it changes no result. A voice that raises no peak is only late."""

    def __init__(self) -> None:
        self._held: list[Samples] = []
        self._n_held = 0
        self._peaks = collections.deque([0.0], N_PEAKS)
        self._is_steady = False

    @property
    def held_s(self) -> float:
        return self._n_held / SAMPLE_RATE

    def max_delay_s(self) -> float:
        return SOURCE_DELAY_S if self._is_steady else 0.0

    def due(self, samples: Samples, is_idle: bool) -> Samples:
        """What to process now. ``is_idle`` while no segment is open, and more audio will come."""
        if not is_idle:
            self._is_steady = False
        elif len(samples) > 1:
            # From one sample to the next, so that hum and rumble hide no voice.
            self._peaks.append(peak := float((samples[1:] - samples[:-1]).max()))
            was_steady = self._is_steady or not self._n_held
            self._is_steady = was_steady and peak <= RISE * min(self._peaks)
        else:
            self._is_steady &= not len(samples)
        self._held += [samples] if len(samples) else []
        self._n_held += len(samples)
        if is_idle and self.held_s < (STEADY_BATCH_S if self._is_steady else BATCH_S):
            return samples[:0]
        held, self._held, self._n_held = self._held, [], 0
        return np.concatenate([samples[:0], *held])


def batched(
    chunks: Iterable[bytes],
    chunk_s: float,
    max_delay_s: MaxDelay,
    wait: Callable[[float], None] = lambda seconds: None,
) -> Iterator[bytes]:
    """Joins a live source's chunks. An empty one marks a break, and is passed on in its place.

    ``wait`` is told how much more audio the batch needs, so that a source can sleep through it.
    """
    batch: list[bytes] = []
    for chunk in chunks:
        batch += [chunk] if chunk else []
        if chunk and (lacking_s := max_delay_s() - len(batch) * chunk_s) > chunk_s / 2:
            wait(lacking_s)
            continue
        yield from filter(None, [b"".join(batch)])
        batch = []
        if not chunk:
            yield chunk
    yield from filter(None, [b"".join(batch)])
