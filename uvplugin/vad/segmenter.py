"""Cuts a stream of audio into segments of speech, counting in the networks' 20 ms steps."""

import collections
import math
from collections.abc import Callable, Iterator
from typing import NamedTuple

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
from uvplugin.audio.batching import IdleBatcher
from uvplugin.audio.convert import Audio, Converter
from uvplugin.vad.detector import DELAY_STEPS, SpeechDetector

# Log odds of speech. Both lean towards speech: the phone network has the last word.
ONSET, OFFSET = 0.0, -1.0
ONSET_STEPS = 2
PRE_ROLL_STEPS = 18  # kept before the onset, for the soft sound that a word may begin with
TRAIL_STEPS = 15
MEMORY_STEPS = 500  # how far back into unbroken speech the frames are kept
LOUDNESS_STEPS = 5
BLOCK_SAMPLES = 4 * SAMPLE_RATE
OVERLAP_STEPS = 70  # between the segments of longer speech, so that no short command is cut in two


class Segment(NamedTuple):
    first_step: int = 0
    speech_start: int = 0
    speech_end: int = 0  # the step after the last one of speech
    # Speech that goes on for too long is cut into several segments.
    cut_start: bool = False
    cut_end: bool = False
    origin: int = 0  # the first step of the first of them
    woken_at: int = 0  # the end of a wake phrase in it; only what follows is decoded
    is_foreground: bool = False  # much louder than the talk on both sides of it
    long_pauses: tuple[range, ...] = ()  # their middles, which say nothing


WHOLE = Segment()  # for scores that come from no stream

# Is asked at each step of a segment, with the steps of pause so far. It may also end or restart it.
IsOver = Callable[[Segment, int], bool]


def time_after(n_steps: int) -> float:
    """How much audio so many steps need."""
    return round(((STRIDE * n_steps - 1) * HOP_SAMPLES + WINDOW_SAMPLES) / SAMPLE_RATE, 3)


class Segmenter:
    """The segments do not depend on how the audio is cut into chunks."""

    def __init__(self, detector: SpeechDetector, sample_rate: int = SAMPLE_RATE) -> None:
        self._converter = Converter(sample_rate)
        self._detector, self._state = detector, detector.new_state()
        self._features = LogMelStream()
        self._frames = np.empty((0, N_MELS), np.float32)
        self._kept_from = 0  # the step at which _frames begins
        self._closed_at = self._n_onset = 0
        self._powers = collections.deque([0.0], LOUDNESS_STEPS)
        self.batcher = IdleBatcher()
        self.loudness = [0.0] * MEMORY_STEPS  # up to the last step
        self.n_samples = self.n_steps = 0  # those taken in, and those that the detector has seen
        self.segment: Segment | None = None  # the one that is open

    @property
    def time_s(self) -> float:
        return time_after(self.n_steps)

    def accept(
        self,
        audio: Audio | None,
        is_over: IsOver = lambda segment, pause: False,
        max_steps: float = math.inf,
        may_batch: bool = False,
    ) -> Iterator[Segment]:
        """Yields each segment as it ends. ``None`` ends the audio, and may leave one open."""
        samples = self._converter.finish() if audio is None else self._converter.accept(audio)
        self.n_samples += len(samples)
        samples = self.batcher.due(samples, may_batch and audio is not None and not self.segment)
        for start in range(0, len(samples), BLOCK_SAMPLES):
            for segment in self._steps(samples[start : start + BLOCK_SAMPLES]):
                if is_over(segment, self.n_steps - segment.speech_end):
                    yield segment
                    self.close(segment.speech_end)
                elif self.segment is segment and self.n_steps - segment.first_step >= max_steps:
                    yield segment._replace(cut_end=True)
                    first = self.n_steps - OVERLAP_STEPS
                    self.segment = segment._replace(
                        first_step=first, speech_start=first, cut_start=True, long_pauses=()
                    )

    def close(self, step: int) -> None:
        """Ends the open segment. The next holds nothing from before ``step``."""
        self.segment, self._closed_at, self._n_onset = None, step, 0

    def restart(self, segment: Segment, start: int, end: int) -> None:
        """Begins the open segment again at a wake phrase, which stays as context."""
        first = max(start - PRE_ROLL_STEPS, segment.origin, self.n_steps - MEMORY_STEPS)
        self.segment = Segment(first, end, segment.speech_end, origin=first, woken_at=end)

    def log_mels(self, segment: Segment, trail_steps: int) -> Frames:
        """Of the segment that is open or has just ended, with a little of the pause after it."""
        return self.between(segment.first_step, min(segment.speech_end + trail_steps, self.n_steps))

    def between(self, start: int, end: int) -> Frames:
        return self._frames[STRIDE * (start - self._kept_from) : STRIDE * (end - self._kept_from)]

    def _steps(self, samples: Samples) -> Iterator[Segment]:
        """Yields the open segment as it stands after each of its steps."""
        needed = self._earliest_start()
        if open_ := self.segment:
            needed = max(min(open_.first_step, self.n_steps - MEMORY_STEPS), open_.origin)
        needed = max(needed, self._kept_from)
        del self.loudness[:-MEMORY_STEPS]
        kept = self._frames[STRIDE * (needed - self._kept_from) :]
        self._frames = np.concatenate([kept, self._features.accept(samples)[:, :N_MELS]])
        self._kept_from = needed
        if not len(new := self.between(self.n_steps, needed + len(self._frames) // STRIDE)):
            return
        log_odds, powers, self._state = self._detector.detect(new, self._state)
        for value, power in zip(log_odds.tolist(), powers.tolist(), strict=True):
            self.n_steps += 1
            self._powers.append(power)
            self.loudness.append(sum(self._powers))
            end = self.n_steps - DELAY_STEPS
            if (segment := self.segment) is None:
                self._n_onset = self._n_onset + 1 if value > ONSET else 0
                if self._n_onset < ONSET_STEPS:
                    continue
                first = self._earliest_start()
                segment = Segment(first, end - ONSET_STEPS, end, origin=first)
            elif value > (ONSET if end > segment.speech_end + 1 else OFFSET):
                middle = range(segment.speech_end + TRAIL_STEPS, self.n_steps - 2 * PRE_ROLL_STEPS)
                pauses = (*segment.long_pauses, middle) if middle else segment.long_pauses
                segment = segment._replace(speech_end=end, long_pauses=pauses)
            self.segment = segment
            yield segment

    def _earliest_start(self) -> int:
        return max(self.n_steps - ONSET_STEPS - DELAY_STEPS - PRE_ROLL_STEPS, self._closed_at)
