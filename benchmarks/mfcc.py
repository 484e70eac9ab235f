"""MFCCs from the package's kernels, for the papers' experiments. The networks read log mels."""

import numpy as np

from uvplugin.acoustic import _features
from uvplugin.acoustic.features import Frames, LogMelStream
from uvplugin.audio import Samples


class MfccStream:
    """Rows of cepstra 1 to ``n_cepstra``, log energy, and the deltas of both.

    A delta looks two frames ahead, so the last two rows come from ``finish``.
    """

    def __init__(self, n_cepstra: int = 12, n_mels: int = 26) -> None:
        if not 0 < n_cepstra < n_mels:
            raise ValueError(f"n_cepstra is {n_cepstra}; expected 1 to {n_mels - 1}")
        angles = np.outer(np.arange(n_mels) + 0.5, np.arange(1, n_cepstra + 1)) * np.pi / n_mels
        self._dct = (np.sqrt(2 / n_mels) * np.cos(angles)).astype(np.float32)
        self.reset()

    def reset(self) -> None:
        self._log_mel = LogMelStream(self._dct.shape[0])
        self._recent = np.empty((0, self._dct.shape[1] + 1), np.float32)
        self._finished = False

    def accept(self, samples: Samples) -> Frames:
        log_mels = self._log_mel.accept(samples)
        static = np.empty((len(log_mels), self._recent.shape[1]), np.float32)
        _features.cepstra(log_mels, self._dct, static)
        if not len(self._recent):
            self._recent = static[:1].repeat(2, axis=0)
        return self._with_deltas(static)

    def finish(self) -> Frames:
        out = self._with_deltas(self._recent[-1:].repeat(2, axis=0))
        self._finished = True
        return out

    def _with_deltas(self, static: Frames) -> Frames:
        if self._finished:
            raise ValueError("the stream is finished; call reset() first")
        static = np.concatenate([self._recent, static])
        out = np.empty((max(0, len(static) - 4), 2 * static.shape[1]), np.float32)
        _features.with_deltas(static, out)
        self._recent = static[-4:].copy()
        return out
