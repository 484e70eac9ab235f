"""Computes log-mel features from 25 ms Hann windows every 10 ms, with DC removed."""

import functools

import numpy as np
from numpy.typing import NDArray

from uvplugin.acoustic import _features
from uvplugin.audio import SAMPLE_RATE, Samples

WINDOW_SAMPLES = 400
HOP_SAMPLES = 160
FRAME_S = HOP_SAMPLES / SAMPLE_RATE
STRIDE = 2  # the networks give one row, called a step, for so many frames
STEP_S = STRIDE * FRAME_S
N_FFT = 512
N_MELS = 80
POWER_FLOOR = 1e-12

Frames = NDArray[np.float32]
Vector = NDArray[np.float64]

_WINDOW = np.hanning(WINDOW_SAMPLES + 1)[:-1].astype(np.float32)


@functools.cache
def _mel_filters(n_mels: int) -> tuple[Frames, NDArray[np.int32]]:
    """Slaney's unit-area triangles, which Whisper was trained on, and the bins each covers."""
    log_step = np.log(6.4) / 27  # the scale is linear up to mel 15, at 1 kHz
    mels = np.linspace(0, 15 + np.log(SAMPLE_RATE / 2000) / log_step, n_mels + 2)
    edges = np.where(mels < 15, mels * 200 / 3, 1000 * np.exp((mels - 15) * log_step))
    bins = np.fft.rfftfreq(N_FFT, 1 / SAMPLE_RATE)
    filters = [
        np.interp(bins, edges[i : i + 3], [0, 2 / (edges[i + 2] - edges[i]), 0])
        for i in range(n_mels)
    ]
    spans = np.searchsorted(bins, np.column_stack([edges[:-2], edges[2:]]))
    return np.array(filters, np.float32), np.ascontiguousarray(spans, np.int32)


class LogMelStream:
    """Rows of ``n_mels`` log powers and the frame's log energy. Nothing waits to be flushed."""

    def __init__(self, n_mels: int = N_MELS) -> None:
        if not 1 <= n_mels <= 128:
            raise ValueError(f"n_mels is {n_mels}; expected 1 to 128")
        self._filters, self._spans = _mel_filters(n_mels)
        self._tail = np.empty(0, np.float32)

    def accept(self, samples: Samples) -> Frames:
        if samples.ndim != 1:
            raise ValueError(f"samples have shape {samples.shape}; expected one dimension")
        if not np.isfinite(samples).all():
            raise ValueError("samples hold NaN or infinity; expected finite values")
        samples = np.concatenate([self._tail, samples], dtype=np.float32)
        n_frames = max(0, (len(samples) - WINDOW_SAMPLES) // HOP_SAMPLES + 1)
        out = np.empty((n_frames, len(self._filters) + 1), np.float32)
        _features.log_mel(
            samples, HOP_SAMPLES, _WINDOW, self._filters, self._spans, POWER_FLOOR, out
        )
        self._tail = samples[n_frames * HOP_SAMPLES :].copy()
        return out


def log_mel(samples: Samples) -> Frames:
    """The networks' input for a whole clip: ``[n_frames, N_MELS]``."""
    return LogMelStream().accept(samples)[:, :N_MELS]
