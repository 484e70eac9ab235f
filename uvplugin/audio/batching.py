"""Saves up the sound of a quiet room. Hearing it costs by the call, not by the second."""

import collections

import numpy as np

from uvplugin.audio import SAMPLE_RATE, Samples

# No command begins and is decided on within either of these.
HELD_S = 0.2  # of any sound
SPARE_S = 0.4  # in steady sound, how long a source may wait to hand over more
STEADY_HELD_S = 1.0
RISE = 1.5  # of the peak, over the lowest of the last few calls
N_PEAKS = 8


class Lull:
    """Nothing is dropped, so it changes no result. A voice that raises no peak is only late."""

    def __init__(self) -> None:
        self._held: list[Samples] = []
        self._n_held = 0
        self._peaks = collections.deque([0.0], N_PEAKS)
        self._is_steady = False

    @property
    def held_s(self) -> float:
        return self._n_held / SAMPLE_RATE

    @property
    def spare_s(self) -> float:
        return SPARE_S if self._is_steady else 0.0

    def due(self, samples: Samples, is_idle: bool) -> Samples:
        """What to hear now. ``is_idle`` while no utterance is open, and more sound will come."""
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
        if is_idle and self.held_s < (STEADY_HELD_S if self._is_steady else HELD_S):
            return samples[:0]
        held, self._held, self._n_held = self._held, [], 0
        return np.concatenate([samples[:0], *held])
