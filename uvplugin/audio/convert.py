"""Converts any rate, channel count and sample type to 16 kHz mono float32."""

import math
from collections.abc import Iterable, Iterator
from typing import Any

import numpy as np
import soxr
from numpy.typing import NDArray

from uvplugin.audio import SAMPLE_RATE, OnLoss, Samples

MIN_RATE, MAX_RATE = 8_000, 192_000
MAX_CHANNELS = 32
MAX_AMPLITUDE = 1e6
MAX_MENDED_AMPLITUDE = MAX_AMPLITUDE / 10  # leaves room for the resampler's overshoot
MENDED_S = 0.01  # a hole of this length hides no phone

# Float with full scale 1.0, or int16; shaped (n,) or (n, n_channels).
Audio = NDArray[Any]


class Converter:
    def __init__(self, sample_rate: int) -> None:
        if not MIN_RATE <= sample_rate <= MAX_RATE:
            raise ValueError(f"the rate is {sample_rate} Hz; expected {MIN_RATE} to {MAX_RATE}")
        self._resampler = None
        if sample_rate != SAMPLE_RATE:
            self._resampler = soxr.ResampleStream(sample_rate, SAMPLE_RATE, 1)

    def accept(self, audio: Audio) -> Samples:
        audio = np.asarray(audio)
        if audio.dtype != np.int16 and audio.dtype.kind != "f":
            raise ValueError(f"samples are {audio.dtype}; expected int16 or float")
        if audio.ndim != 1 and not (audio.ndim == 2 and 0 < audio.shape[1] <= MAX_CHANNELS):
            raise ValueError(f"samples have shape {audio.shape}; expected (n,) or (n, n_channels)")
        if not np.abs(audio).max(initial=0) < MAX_AMPLITUDE:
            raise ValueError("samples are NaN or huge; expected values from -1 to 1")
        samples = np.multiply(audio, 2**-15 if audio.dtype == np.int16 else 1, dtype=np.float32)
        if samples.ndim == 2:
            samples = samples.mean(axis=1)
        return self._resampler.resample_chunk(samples) if self._resampler else samples

    def finish(self) -> Samples:
        nothing = np.empty(0, np.float32)
        return self._resampler.resample_chunk(nothing, last=True) if self._resampler else nothing


def converted(blocks: Iterable[Audio], sample_rate: int) -> Iterator[Samples]:
    converter = Converter(sample_rate)
    yield from map(converter.accept, blocks)
    yield converter.finish()


def mended(blocks: Iterable[Samples], sample_rate: int, on_loss: OnLoss) -> Iterator[Samples]:
    """A few samples that are NaN or huge become silence. A stretch of them is lost audio.

    It is left out, and ``on_loss`` is called before an empty block that stands in its place.
    """
    n_mended, is_losing = math.ceil(MENDED_S * sample_rate), False
    for block in blocks:
        if (is_usable := np.abs(block) < MAX_MENDED_AMPLITUDE).all():
            is_losing = False
            yield block
            continue
        block = np.where(is_usable, block, np.float32(0))
        is_hole = np.asarray(~is_usable.reshape(len(block), -1).any(axis=1))
        for start in range(0, len(block), 2 * n_mended):
            part = slice(start, start + 2 * n_mended)
            was_losing, is_losing = is_losing, bool(is_hole[part].sum() > n_mended)
            if is_losing and not was_losing:
                on_loss()
            yield block[:0] if is_losing else block[part]
