"""Recognises a stream: decodes each segment at its pauses, until the endpoint rules end it."""

import math
from collections.abc import Callable, Iterable, Iterator

import numpy as np

from uvplugin.acoustic.features import STEP_S, Frames
from uvplugin.audio import SAMPLE_RATE
from uvplugin.audio.convert import Audio
from uvplugin.decision.policy import revised
from uvplugin.decision.recognition import Recognition
from uvplugin.streaming.endpoint import MIN_PAUSE_STEPS, OTHER_STEPS, is_talk_over
from uvplugin.streaming.foreground import ForegroundSegmenter
from uvplugin.streaming.score_cache import ScoreCache
from uvplugin.streaming.segment_decoder import RecognizerState, SegmentDecoder
from uvplugin.streaming.wake import CONTEXT_STEPS
from uvplugin.vad.segmenter import Segment, Segmenter, time_after


class PartialResult:
    """A segment as it stood at one pause. It is decoded only if someone needs to know."""

    def __init__(
        self, decoder: SegmentDecoder, log_mels: Frames, segment: Segment, was_talk: bool
    ) -> None:
        self._decoder, self._log_mels = decoder, log_mels
        self._recognition: Recognition | None = None
        self.segment = segment
        self.was_talk = was_talk  # when this or an earlier part was last decoded

    def recognition(self) -> Recognition:
        if self._recognition is None:
            self._recognition = self._decoder.recognize(self._log_mels, self.segment)
            self.was_talk = self._recognition.is_talk
        return self._recognition


class OnlineRecognizer:
    """Audio in, recognitions out. They do not depend on how the audio is cut into chunks.

    Speech from a start to an end, in seconds of the stream, for which ``is_unwanted`` holds is
    passed over, unless it holds a call for help. A clip, unlike live audio, loses nothing by making
    sure that no more words follow a command. No wake phrase is needed for the first ``awake_s``;
    with infinity, someone else does the waking.
    """

    def __init__(
        self,
        state: Callable[[], RecognizerState],
        sample_rate: int = SAMPLE_RATE,
        is_unwanted: Callable[[float, float], bool] = lambda start_s, end_s: False,
        is_clip: bool = False,
        awake_s: float = 0.0,
    ) -> None:
        self._state, self._sample_rate, self._is_unwanted = state, sample_rate, is_unwanted
        self._is_clip, self._first_awake_s = is_clip, awake_s
        self.reset()

    def reset(self) -> None:
        self.segmenter = Segmenter(self._state().engine.bundle.detector, self._sample_rate)
        self._decoder = SegmentDecoder(self._state, self._is_clip)
        self._foreground = ForegroundSegmenter(self.segmenter, self._decoder)
        self._wake_scores = ScoreCache(CONTEXT_STEPS)
        self._partial: PartialResult | None = None
        self._ready: list[Recognition] = []
        self._is_finished = False
        # These are steps: where the wake window ends, speech last acted, and other talk last ended.
        self._awake_to = self._first_awake_s / STEP_S or -math.inf
        self._used_to, self._talked_to = 0, -math.inf

    @property
    def time_s(self) -> float:
        """How much audio has been consumed."""
        return round(self.segmenter.n_samples / SAMPLE_RATE, 3)

    @property
    def awake_s(self) -> float:
        """How much longer no wake phrase is needed."""
        return max(self._awake_to * STEP_S - self.time_s, 0.0)

    @property
    def settled_s(self) -> float:
        """All speech that began before this has been decided."""
        if segment := self.segmenter.segment:
            return segment.speech_start * STEP_S
        return self.time_s - self.segmenter.batcher.held_s

    def accept(self, audio: Audio, may_batch: bool = True) -> list[Recognition]:
        """With ``may_batch``, idle audio is saved up, and ``settled_s`` lags by as much."""
        self._consume(np.asarray(audio), may_batch)
        # A clip's pauses are decoded only on demand, but one that is still open may be its last.
        partial, segment = self._partial, self.segmenter.segment
        if partial and partial.segment is segment and not partial.was_talk:
            partial.recognition()
        ready, self._ready = self._ready, []
        return ready

    def finish(self) -> list[Recognition]:
        self._consume(None, may_batch=False)
        if segment := self.segmenter.segment:
            self._wake(segment, is_last=True)
        if segment := self.segmenter.segment:
            self._conclude(segment, self.time_s)
        self._is_finished = True
        return self._ready

    def through(self, blocks: Iterable[Audio]) -> Iterator[Recognition]:
        """All of a stream, to its finish."""
        for block in blocks:
            yield from self.accept(block)
        yield from self.finish()

    def _consume(self, audio: Audio | None, may_batch: bool) -> None:
        if self._is_finished:
            raise ValueError("the stream is finished; call reset() first")
        max_steps = self._state().endpoint.max_steps
        for segment in self.segmenter.accept(audio, self._step, max_steps, may_batch):
            self._conclude(segment, self.segmenter.time_s)

    def _step(self, segment: Segment, pause_steps: int) -> bool:
        """Whether a pause has ended the segment. A wake phrase or foreground speech may cut in."""
        if self._wake(segment):
            return False
        if self._is_over(segment, pause_steps):
            return True
        if found := self._foreground.step(segment, self._awaited_to):
            near = found.evidence.segment
            self._release_urgent(segment, near.speech_start)
            if found.is_call or not self._passes_over(near):
                self._release(found, self.segmenter.time_s)
            self._partial, self._talked_to = None, near.speech_end
            self.segmenter.close(self.segmenter.n_steps)
        return False

    def _is_over(self, segment: Segment, pause_steps: int) -> bool:
        if pause_steps < MIN_PAUSE_STEPS:
            return False
        if self._passes_over(segment):
            return True
        is_early = not is_talk_over(segment, pause_steps)
        if is_early and self._partial and self._partial.was_talk and not self._is_clip:
            return False  # more speech will hardly mend it, so spare the network until it ends
        partial = self._partial_of(segment)
        return not (is_early and self._is_clip) and pause_steps >= self._wanted_pause(partial)

    def _partial_of(self, segment: Segment) -> PartialResult:
        if (last := self._partial) and last.segment is segment:
            return last
        log_mels, was_talk = (
            self.segmenter.log_mels(segment, MIN_PAUSE_STEPS),
            bool(last and last.was_talk),
        )
        self._partial = PartialResult(self._decoder, log_mels, segment, was_talk)
        return self._partial

    def _wanted_pause(self, partial: PartialResult) -> float:
        return self._state().endpoint.after_segment(partial.recognition(), self._talked_to)

    def _awaited_to(self) -> float:
        """What begins before this step is rather the rest of an unfinished command."""
        if self._partial is None or (wanted := self._wanted_pause(self._partial)) <= OTHER_STEPS:
            return 0
        return self._partial.segment.speech_end + wanted

    def _wake(self, segment: Segment, is_last: bool = False) -> bool:
        _, _, detector, wake_steps = self._state()
        if detector is None or self._awake_to == math.inf:
            return False
        found = detector.detect(self.segmenter, self._wake_scores, self._used_to, is_last)
        if found is None or self._is_unwanted(found.start * STEP_S, found.end * STEP_S):
            return False
        self._release_urgent(segment, found.start)
        self.segmenter.restart(segment, found.start, found.end)
        self._partial, self._used_to, self._awake_to = None, found.end, found.end + wake_steps
        return True

    def _passes_over(self, segment: Segment) -> bool:
        return self._is_unwanted(segment.speech_start * STEP_S, segment.speech_end * STEP_S)

    def _conclude(self, segment: Segment, time_s: float) -> None:
        if not self._passes_over(segment):
            partial = self._partial_of(segment)
            due = segment.speech_end + math.ceil(self._wanted_pause(partial))
            if self._is_clip and due <= self.segmenter.n_steps:
                time_s = time_after(due)  # as in live audio
            self._release(partial.recognition(), time_s)
        elif self._state().engine.has_calls and self._partial_of(segment).recognition().is_call:
            self._release(self._partial_of(segment).recognition(), time_s)
        self._partial = None

    def _release_urgent(self, segment: Segment, end: int) -> None:
        """From the talk before a wake phrase or foreground speech, which is else not decoded."""
        if end - segment.speech_start < OTHER_STEPS // 2 or not self._state().engine.spotters:
            return
        before = segment._replace(speech_end=end, cut_end=True)
        found = self._decoder.recognize(self.segmenter.between(before.first_step, end), before)
        if found.is_call or (found.is_urgent and not self._passes_over(before)):
            self._release(found, self.segmenter.time_s)

    def _release(self, found: Recognition, time_s: float) -> None:
        """Each stretch of speech acts once, and uses up the wake phrase before it."""
        awake_to = self._awake_to if self._state().wake else math.inf
        found = revised(found, awake_to=awake_to, used_to=self._used_to, decided_s=time_s)
        if not found.is_rejected:
            self._used_to = found.span[1]
            self._awake_to = math.inf if self._awake_to == math.inf else -math.inf
        elif found.is_talk:
            self._talked_to = found.evidence.segment.speech_end
        self._ready.append(found)
