"""Defines what the networks give for a segment: a row of scores for each step."""

from collections.abc import Iterable
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from uvplugin.acoustic.features import Frames
from uvplugin.acoustic.phones import NO_PHONE, PHONES

SILENCE_NATS = 20.0
# The edges: the speaker paused before this word, paused after it, or a word begins or ends here.
OPENS, CLOSES, BOUNDARY = range(N_EDGES := 3)
UNBROKEN = N_EDGES  # one more column, from the sound itself: it does not break off here while loud
EDGE_NATS = 5.0  # as sure as an edge gets
SHARPNESS = 20.0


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


class VoiceFrames(NamedTuple):
    """For each step. A state whose mean is ``m`` scores ``SHARPNESS * (directions @ m - 1)``."""

    directions: Frames  # unit vectors that say which sound it is, in any language and any room
    clarity: Frames  # 0 to 2; low where noise hides the sound
    silence: Frames  # the scores of the garbage model's two states
    garbage: Frames
    semitones: Frames
    voicing: Frames  # the probability that the step is voiced at that pitch
    levels: Frames  # nats below the loudest step

    @property
    def garbage_score(self) -> float:
        return float(np.maximum(self.silence, self.garbage).sum())

    def between(self, start: int, end: int) -> "VoiceFrames":
        return VoiceFrames(*(values[start:end] for values in self))


class AcousticScores(NamedTuple):
    phones: PhoneScores
    voice: VoiceFrames | None = None
    first_step: int = 0  # in the stream

    @property
    def end_step(self) -> int:
        return self.first_step + len(self.phones.ctc)

    def granting(self, *edges: int) -> "AcousticScores":
        return self._replace(phones=self.phones.granting(*edges))

    def between(self, start: int, end: int) -> "AcousticScores":
        voice = self.voice and self.voice.between(start, end)
        return AcousticScores(self.phones.between(start, end), voice, self.first_step + start)

    def spliced(self, later: "AcousticScores", start: int, seam: int) -> "AcousticScores":
        """This from the stream's step ``start``, and ``later`` from the step ``seam``."""
        old = self.between(start - self.first_step, seam - self.first_step)
        new = later.between(seam - later.first_step, len(later.phones.ctc))
        phones = PhoneScores._make(map(np.concatenate, zip(old.phones, new.phones, strict=True)))
        voice = None
        if old.voice and new.voice:
            voice = VoiceFrames._make(map(np.concatenate, zip(old.voice, new.voice, strict=True)))
        return AcousticScores(phones, voice, start)

    def repeating(self, steps: NDArray[np.intp]) -> "AcousticScores":
        voice = self.voice and VoiceFrames(*(values[steps] for values in self.voice))
        return AcousticScores(
            PhoneScores(*(rows[steps] for rows in self.phones)), voice, self.first_step
        )
