"""Cuts a stream of samples into utterances, counting in the phone network's 20 ms steps."""

import collections
from collections.abc import Iterator
from dataclasses import dataclass, field

import numpy as np

from uvplugin.acoustic.features import (
    HOP_SAMPLES,
    N_MELS,
    STRIDE,
    WINDOW_SAMPLES,
    Frames,
    LogMelStream,
)
from uvplugin.audio import SAMPLE_RATE, Samples
from uvplugin.vad.detector import DELAY_STEPS, SpeechDetector

# Log odds of speech. Both lean towards speech: the phone network has the last word.
ONSET, OFFSET = 0.0, -1.0
ONSET_STEPS = 2
PRE_ROLL_STEPS = 18  # kept before the onset, for the soft sound that a word may begin with
TRAIL_STEPS = 15
MEMORY_STEPS = 500  # how far back into unbroken sound one can listen again
LOUDNESS_STEPS = 5
BLOCK_SAMPLES = 4 * SAMPLE_RATE
OVERLAP_STEPS = 70  # between the pieces of longer sound, so that no short command is cut in two


@dataclass
class Segment:
    first_step: int
    speech_end: int  # the step after the last one of speech
    # Sound that goes on for too long is cut into pieces.
    cut_start: bool = False
    cut_end: bool = False
    speech_start: int = 0
    origin: int = 0  # the first step of the first piece
    woken_at: int = 0  # the end of a wake phrase in it; only what follows is judged
    is_nearer: bool = False  # much louder than the talk on both sides of it
    long_pauses: list[range] = field(default_factory=list)  # their middles, which say nothing


def time_after(n_steps: int) -> float:
    """How much audio so many steps need."""
    return round(((STRIDE * n_steps - 1) * HOP_SAMPLES + WINDOW_SAMPLES) / SAMPLE_RATE, 3)


class Segmenter:
    """Says after each step where the open utterance stands. The caller decides when it is over."""

    def __init__(self, detector: SpeechDetector) -> None:
        self._detector = detector
        self._state = detector.new_state()
        self._features = LogMelStream()
        self._frames = np.empty((0, N_MELS), np.float32)
        self._kept_from = 0  # the step at which _frames begins
        self._closed_at = 0
        self._n_onset = 0
        self._powers = collections.deque([0.0], LOUDNESS_STEPS)
        self.loudness = [0.0] * MEMORY_STEPS  # up to the last step
        self.n_steps = 0
        self.utterance: Segment | None = None

    @property
    def time_s(self) -> float:
        return time_after(self.n_steps)

    @property
    def pause_steps(self) -> int:
        """How much silence has been heard since the open utterance's last speech."""
        assert self.utterance is not None
        return self.n_steps - self.utterance.speech_end

    def steps(self, samples: Samples) -> Iterator[Segment]:
        """Yields once for each step inside an utterance."""
        for start in range(0, len(samples), BLOCK_SAMPLES):
            yield from self._steps(samples[start : start + BLOCK_SAMPLES])

    def _steps(self, samples: Samples) -> Iterator[Segment]:
        needed = self._earliest_start()
        if open_ := self.utterance:
            needed = max(min(open_.first_step, self.n_steps - MEMORY_STEPS), open_.origin)
        needed = max(needed, self._kept_from)
        del self.loudness[:-MEMORY_STEPS]
        kept = self._frames[STRIDE * (needed - self._kept_from) :]
        self._frames = np.concatenate([kept, self._features.accept(samples)[:, :N_MELS]])
        self._kept_from = needed
        new = self.between(self.n_steps, needed + len(self._frames) // STRIDE)
        if not len(new):
            return
        log_odds, powers, self._state = self._detector.detect(new, self._state)
        for value, power in zip(log_odds.tolist(), powers.tolist(), strict=True):
            self.n_steps += 1
            self._powers.append(power)
            self.loudness.append(sum(self._powers))
            if self.utterance is None:
                self._n_onset = self._n_onset + 1 if value > ONSET else 0
                if self._n_onset < ONSET_STEPS:
                    continue
                first, end = self._earliest_start(), self.n_steps - DELAY_STEPS
                self.utterance = Segment(first, end, speech_start=end - ONSET_STEPS, origin=first)
            if value > (ONSET if self.pause_steps > DELAY_STEPS + 1 else OFFSET):
                middle = range(
                    self.utterance.speech_end + TRAIL_STEPS, self.n_steps - 2 * PRE_ROLL_STEPS
                )
                self.utterance.long_pauses += [middle] if middle else []
                self.utterance.speech_end = self.n_steps - DELAY_STEPS
            yield self.utterance

    def log_mels(self, trail_steps: int = TRAIL_STEPS) -> Frames:
        """The open utterance, with a little of the silence on each side."""
        assert self.utterance is not None
        end = min(self.utterance.speech_end + trail_steps, self.n_steps)
        return self.between(self.utterance.first_step, end)

    def close(self, step: int | None = None) -> None:
        """The next utterance holds nothing from before ``step``, by default the end of speech."""
        self._closed_at = self.n_steps - self.pause_steps if step is None else step
        self._n_onset = 0
        self.utterance = None

    def go_on(self) -> None:
        """Open the next piece of an utterance that has grown too long."""
        last = self.utterance
        assert last is not None
        start = self.n_steps - OVERLAP_STEPS
        self.utterance = Segment(
            start,
            last.speech_end,
            cut_start=True,
            speech_start=start,
            origin=last.origin,
            woken_at=last.woken_at,
        )

    def wake(self, start: int, end: int) -> None:
        """Begin again at a wake phrase, which stays as the context of what follows."""
        last = self.utterance
        assert last is not None
        first = max(start - PRE_ROLL_STEPS, last.origin, self.n_steps - MEMORY_STEPS)
        self.utterance = Segment(
            first, last.speech_end, speech_start=end, origin=first, woken_at=end
        )

    def _earliest_start(self) -> int:
        return max(self.n_steps - ONSET_STEPS - DELAY_STEPS - PRE_ROLL_STEPS, self._closed_at)

    def between(self, start: int, end: int) -> Frames:
        return self._frames[STRIDE * (start - self._kept_from) : STRIDE * (end - self._kept_from)]
