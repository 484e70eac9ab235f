"""The phone network: log-mel frames in, two views of the phones and the edges of words out."""

from collections.abc import Iterable
from pathlib import Path
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from uvplugin.acoustic.breaks import faintness
from uvplugin.acoustic.features import FRAME_S, Frames
from uvplugin.acoustic.phones import NO_PHONE, PHONES
from uvplugin.model import open_network

STRIDE = 2
STEP_S = STRIDE * FRAME_S
SILENCE_NATS = 20.0
BLANK_NATS = 1.0  # CTC prefers the blank when in doubt, which loses short words and last sounds
# The edges: the speaker paused before this word, paused after it, or a word begins or ends here.
OPENS, CLOSES, BOUNDARY = range(N_EDGES := 3)
UNBROKEN = N_EDGES  # one more column, from the sound itself: it does not break off here while loud
EDGE_NATS = 5.0  # as sure as an edge gets


class PhoneScores(NamedTuple):
    """A row for every STRIDE frames. The first two are log posteriors over PHONES."""

    ctc: Frames  # a spike for each phone: says which phones were spoken
    frames: Frames  # the phone in every frame: says where, and how well
    edges: Frames  # log odds

    @classmethod
    def silence(cls, n_steps: int) -> "PhoneScores":
        scores = np.full((n_steps, len(PHONES)), -SILENCE_NATS, np.float32)
        scores[:, NO_PHONE] = 0
        return cls(scores, scores, np.full((n_steps, N_EDGES + 1), EDGE_NATS, np.float32))

    def silenced(self, spans: Iterable[tuple[int, int]]) -> "PhoneScores":
        out = self._replace(ctc=self.ctc.copy(), frames=self.frames.copy())
        for start, end in spans:
            out.ctc[start:end], out.frames[start:end], _ = self.silence(1)
        return out.granting(OPENS, CLOSES, BOUNDARY, UNBROKEN)

    def granting(self, *edges: int) -> "PhoneScores":
        """For words that are allowed company, so that these edges say nothing against them."""
        granted = self.edges.copy()
        granted[:, edges] = EDGE_NATS
        return self._replace(edges=granted)

    @property
    def garbage_score(self) -> np.float32:
        """Of the free phone loop."""
        return self.ctc.max(axis=1).sum()

    def spikes(self) -> NDArray[np.intp]:
        """The frame at which each phone of the free phone loop begins."""
        best = self.ctc.argmax(axis=1)
        begins = best != NO_PHONE
        begins[1:] &= best[1:] != best[:-1]
        return begins.nonzero()[0]

    def between(self, start: int, end: int) -> "PhoneScores":
        return PhoneScores(*(rows[start:end] for rows in self))


_OUTPUTS = [*PhoneScores._fields, "hidden"]


class PhoneModel:
    def __init__(self, folder: Path) -> None:
        self._session = open_network(folder / "phones.onnx")

    def scores(self, log_mels: Frames) -> PhoneScores:
        return self.run(log_mels)[0]

    def run(self, log_mels: Frames) -> tuple[PhoneScores, Frames]:
        """The scores and the hidden layers of up to 30 s. Loudness does not matter."""
        feed = {"log_mels": np.ascontiguousarray(log_mels[None])}
        ctc, frames, edges, hidden = (out[0] for out in self._session.run(_OUTPUTS, feed))
        ctc[:, NO_PHONE] -= BLANK_NATS
        ctc -= np.log(np.exp(ctc).sum(axis=1, keepdims=True))
        faint = np.minimum.reduceat(faintness(log_mels), np.arange(0, len(log_mels), STRIDE))
        return PhoneScores(ctc, frames, np.column_stack([edges, faint - EDGE_NATS])), hidden
