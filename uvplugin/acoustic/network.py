"""The phone network: log-mel frames in, two views of the phones out."""

from collections.abc import Iterable
from pathlib import Path
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from uvplugin.acoustic.features import FRAME_S, Frames
from uvplugin.acoustic.phones import NO_PHONE, PHONES
from uvplugin.model import open_network

STRIDE = 2
SCORE_S = STRIDE * FRAME_S
SILENCE_NATS = 20.0


class PhoneScores(NamedTuple):
    """Log posteriors, each ``[n_frames / STRIDE, len(PHONES)]``."""

    ctc: Frames  # a spike for each phone: says which phones were spoken
    frames: Frames  # the phone in every frame: says where, and how well

    @classmethod
    def silence(cls, n_steps: int) -> "PhoneScores":
        scores = np.full((n_steps, len(PHONES)), -SILENCE_NATS, np.float32)
        scores[:, NO_PHONE] = 0
        return cls(scores, scores)

    def silenced(self, spans: Iterable[tuple[int, int]]) -> "PhoneScores":
        out = PhoneScores(self.ctc.copy(), self.frames.copy())
        for start, end in spans:
            out.ctc[start:end], out.frames[start:end] = self.silence(1)
        return out

    def spikes(self) -> NDArray[np.intp]:
        """The frame at which each phone of the free phone loop begins."""
        best = self.ctc.argmax(axis=1)
        return np.flatnonzero((best != NO_PHONE) & (np.diff(best, prepend=NO_PHONE) != 0))

    def between(self, start: int, end: int) -> "PhoneScores":
        return PhoneScores(self.ctc[start:end], self.frames[start:end])


class PhoneModel:
    def __init__(self, folder: Path) -> None:
        self._session = open_network(folder / "phones.onnx")

    def scores(self, log_mels: Frames) -> PhoneScores:
        return self.run(log_mels)[0]

    def run(self, log_mels: Frames) -> tuple[PhoneScores, Frames]:
        """The scores and the hidden layers of up to 30 s. Loudness does not matter."""
        feed = {"log_mels": np.ascontiguousarray(log_mels[None])}
        ctc, frames, hidden = self._session.run(["ctc", "frames", "hidden"], feed)
        return PhoneScores(ctc[0], frames[0]), hidden[0]
