"""Decides when an utterance is over, from the length of the pause and what was said so far."""

import dataclasses
import math
from collections.abc import Callable, Iterable, Iterator

from uvplugin.acoustic.features import STEP_S
from uvplugin.audio import SAMPLE_RATE, Samples
from uvplugin.audio.batching import Lull
from uvplugin.audio.convert import Audio, Converter
from uvplugin.decision.recognition import Recognition
from uvplugin.streaming.endpoint import FINISHED_STEPS, FIRST_LOOK_STEPS, OTHER_STEPS
from uvplugin.streaming.foreground import ForegroundSegmenter
from uvplugin.streaming.look import Look
from uvplugin.streaming.segment_decoder import RecognizerState, SegmentDecoder
from uvplugin.streaming.skim import Skim
from uvplugin.streaming.wake_window import Gate
from uvplugin.vad.segmenter import Segment, Segmenter, time_after

RECENT_TALK_STEPS = 500  # other speech this recent means that people are talking


class OnlineRecognizer:
    """Audio in, verdicts out. They do not depend on how the audio is cut into chunks.

    Speech from a start to an end, in seconds of the stream, for which ``is_unwanted`` holds is
    passed over, unless it holds a call for help. A clip, unlike live sound, loses nothing by making
    sure that no more words follow a command. No wake phrase is needed for the first ``awake_s``.
    """

    def __init__(
        self,
        setup: Callable[[], RecognizerState],
        sample_rate: int = SAMPLE_RATE,
        is_unwanted: Callable[[float, float], bool] = lambda start_s, end_s: False,
        *,
        is_clip: bool = False,
        awake_s: float = 0.0,
    ) -> None:
        self._setup = setup
        self._sample_rate = sample_rate
        self._is_unwanted = is_unwanted
        self._is_clip = is_clip
        self._first_awake_s = awake_s
        self.reset()

    def reset(self) -> None:
        self._converter = Converter(self._sample_rate)
        self._segmenter = Segmenter(self._setup().engine.bundle.detector)
        self._lull, self._skim = Lull(), Skim()
        self._hearer = SegmentDecoder(self._setup, self._is_clip)
        self._n_samples = 0
        self._finished = False
        self._look: Look | None = None
        self._foreground = ForegroundSegmenter(self._segmenter, self._hearer)
        self._talked_to = -math.inf
        self._gate = Gate(self._first_awake_s / STEP_S)

    @property
    def time_s(self) -> float:
        """How much audio has been consumed."""
        return round(self._n_samples / SAMPLE_RATE, 3)

    @property
    def awake_s(self) -> float:
        """How much longer no wake phrase is needed."""
        return max(self._gate.awake_to * STEP_S - self.time_s, 0.0)

    @property
    def settled_s(self) -> float:
        """All speech that began before this has its verdict."""
        if utterance := self._segmenter.utterance:
            return utterance.speech_start * STEP_S
        return self.time_s - self._lull.held_s

    @property
    def spare_s(self) -> float:
        """How long the next audio may be kept waiting."""
        return self._lull.spare_s

    def accept(self, audio: Audio, may_hold: bool = True) -> list[Recognition]:
        """With ``may_hold``, quiet is saved up, and ``settled_s`` lags by as much."""
        self._check_open()
        recognitions = self._consume(self._converter.accept(audio), may_hold)
        self._prepare()
        return recognitions

    def finish(self) -> list[Recognition]:
        self._check_open()
        recognitions = self._consume(self._converter.finish(), may_hold=False)
        if utterance := self._segmenter.utterance:
            recognitions += self._wake(utterance, is_last=True)
        if utterance := self._segmenter.utterance:
            recognitions += self._conclude(utterance, self.time_s)
        self._finished = True
        return recognitions

    def through(self, blocks: Iterable[Audio]) -> Iterator[Recognition]:
        """All of a stream, to its finish."""
        for block in blocks:
            yield from self.accept(block)
        yield from self.finish()

    def _check_open(self) -> None:
        if self._finished:
            raise ValueError("the stream is finished; call reset() first")

    def _consume(self, samples: Samples, may_hold: bool) -> list[Recognition]:
        self._n_samples += len(samples)
        recognitions, segmenter = [], self._segmenter
        samples = self._lull.due(samples, may_hold and segmenter.utterance is None)
        for utterance in segmenter.steps(samples):
            recognitions += self._wake(utterance)
            if segmenter.utterance is not utterance:
                continue
            if self._is_over(utterance):
                recognitions += self._conclude(utterance, segmenter.time_s)
                segmenter.close()
            elif nearer := self._foreground.step(utterance, self._awaited_to):
                recognitions += self._conclude_nearer(utterance, nearer)
                segmenter.close(segmenter.n_steps)
            elif segmenter.n_steps - utterance.first_step >= self._setup().patience.piece_steps:
                utterance.cut_end, self._look = True, None
                recognitions += self._conclude(utterance, segmenter.time_s)
                segmenter.go_on()
        return recognitions

    def _is_over(self, utterance: Segment) -> bool:
        if (pause := self._segmenter.pause_steps) < FIRST_LOOK_STEPS:
            return False
        if self._passes_over(utterance):
            return True
        if pause < OTHER_STEPS and self._look and not self._is_clip and self._look.was_talk:
            return False  # more speech will hardly mend it, so spare the network until it ends
        look = self._look_at(utterance)
        if self._is_clip and pause < OTHER_STEPS:
            return False
        return pause >= self._wanted_pause(look)

    def _look_at(self, utterance: Segment) -> Look:
        """As it stands at its latest pause."""
        if self._look is None or self._look.utterance.speech_end != utterance.speech_end:
            log_mels = self._segmenter.log_mels(FIRST_LOOK_STEPS)
            self._look = Look(self._hearer.recognition, log_mels, utterance, self._look)
        return self._look

    def _wanted_pause(self, look: Look) -> float:
        recognition, utterance = look.recognition(), look.utterance
        is_amid_talk = utterance.speech_start < self._talked_to + RECENT_TALK_STEPS
        wanted = self._setup().patience.after(recognition, is_amid_talk)
        if wanted > FINISHED_STEPS:
            return wanted
        lingered = (
            utterance.speech_end - recognition.span[1]
        )  # the detector, on an echo or a breath
        return max(wanted - max(lingered, 0), FIRST_LOOK_STEPS)

    def _awaited_to(self) -> float:
        """What begins before this step is rather the rest of an unfinished command."""
        if self._look is None or (wanted := self._wanted_pause(self._look)) <= OTHER_STEPS:
            return 0
        return self._look.utterance.speech_end + wanted

    def _prepare(self) -> None:
        """A clip's pauses are judged only on demand. One that is still open may be its last."""
        look, utterance = self._look, self._segmenter.utterance
        is_open = look and utterance and utterance.speech_end == look.utterance.speech_end
        if look and is_open and not look.was_talk:
            look.recognition()

    def _wake(self, utterance: Segment, is_last: bool = False) -> list[Recognition]:
        _, _, phrases, wake_steps = self._setup()
        if phrases is None or not self._gate.can_sleep:
            return []
        waking = phrases.spot(self._segmenter, self._skim, self._gate.used_to, is_last)
        if waking is None or self._is_unwanted(waking.start * STEP_S, waking.end * STEP_S):
            return []
        recognitions = self._urgent_in(utterance, waking.start)
        self._segmenter.wake(waking.start, waking.end)
        self._gate.wake(waking.end, wake_steps)
        self._look = None
        return recognitions

    def _urgent_in(self, utterance: Segment, end: int) -> list[Recognition]:
        """In the talk before a wake phrase or a nearer voice, which is else left unjudged."""
        before = dataclasses.replace(utterance, speech_end=end, cut_end=True)
        if end - utterance.speech_start < OTHER_STEPS // 2 or not self._setup().engine.has_urgent:
            return []
        recognition = self._hearer.recognition(
            self._segmenter.between(before.first_step, end), before
        )
        counts = recognition.is_call or (recognition.is_urgent and not self._passes_over(before))
        return self._released(recognition, before, self._segmenter.time_s) if counts else []

    def _passes_over(self, utterance: Segment) -> bool:
        return self._is_unwanted(utterance.speech_start * STEP_S, utterance.speech_end * STEP_S)

    def _conclude(self, utterance: Segment, time_s: float) -> list[Recognition]:
        recognitions = []
        if not self._passes_over(utterance):
            look, segmenter = self._look_at(utterance), self._segmenter
            if self._is_clip and segmenter.pause_steps >= (wanted := self._wanted_pause(look)):
                time_s = time_after(utterance.speech_end + math.ceil(wanted))  # as live sound would
            recognitions = self._released(look.recognition(), utterance, time_s)
        elif (
            self._setup().engine.has_calls
            and (heard := self._look_at(utterance).recognition()).is_call
        ):
            recognitions = self._released(heard, utterance, time_s)
        self._look = None
        return recognitions

    def _conclude_nearer(self, around: Segment, recognition: Recognition) -> list[Recognition]:
        assert recognition.evidence is not None
        near = recognition.evidence[1]
        recognitions = self._urgent_in(around, near.speech_start)
        if not self._passes_over(near) or recognition.is_call:
            recognitions += self._released(recognition, near, self._segmenter.time_s)
        self._look = None
        self._talked_to = near.speech_end
        return recognitions

    def _released(
        self, recognition: Recognition, utterance: Segment, time_s: float
    ) -> list[Recognition]:
        recognition = self._gate.admit(recognition, needs_waking=self._setup().wake is not None)
        if recognition.is_talk:
            self._talked_to = utterance.speech_end
        return [
            recognition._replace(result=dataclasses.replace(recognition.result, decided_s=time_s))
        ]
