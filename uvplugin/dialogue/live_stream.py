"""Puts clock times on a stream's recognitions, and masks the host's speech and lost audio."""

import logging
import math
import time
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from uvplugin.acoustic.features import STEP_S
from uvplugin.audio import SAMPLE_RATE
from uvplugin.audio.convert import Audio
from uvplugin.decision.policy import revised
from uvplugin.decision.recognition import Recognition
from uvplugin.decode.clauses import SLIP_STEPS
from uvplugin.dialogue.echo import is_echo
from uvplugin.dialogue.host_speech import HostSpeech
from uvplugin.recognizer import Recognizer
from uvplugin.streaming.recognizer import OnlineRecognizer

GAP_REACH_S = 0.25  # speech this close to lost audio may have lost a word
FLUSH_S = 2
WAITED_S = 0.015

log = logging.getLogger(__name__)


class TimedRecognition(NamedTuple):
    recognition: Recognition
    start: float  # of the speech, on the live stream's clock
    end: float
    decided: float

    def no_later_than(self, now: float) -> "TimedRecognition":
        return TimedRecognition(self.recognition, *(min(moment, now) for moment in self[1:]))

    def revised(self, **facts: Any) -> "TimedRecognition":
        return self._replace(recognition=revised(self.recognition, **facts))


Utterances = Sequence[TimedRecognition]


class _Timeline:
    """Where a stream lies on the clock, and which of it must not be decoded."""

    def __init__(self, speech: HostSpeech) -> None:
        self._speech = speech
        self.origin = time.monotonic()
        self.gaps_s = (-math.inf, -math.inf)
        self.has_passed_over = False

    def is_unwanted(self, start_s: float, end_s: float) -> bool:
        is_cut = any(start_s - GAP_REACH_S < gap_s < end_s + GAP_REACH_S for gap_s in self.gaps_s)
        is_unwanted = is_cut or self._speech.overlaps(self.origin + start_s, self.origin + end_s)
        self.has_passed_over |= is_unwanted
        return is_unwanted


class LiveStream:
    """Its clock is ``time.monotonic`` for live audio, and runs ahead for faster audio."""

    def __init__(
        self,
        recognizer: Recognizer,
        speech: HostSpeech,
        sample_rate: int = SAMPLE_RATE,
        earliest: float = -math.inf,
        *,
        is_clip: bool = False,
        awake_s: float = 0.0,
    ) -> None:
        """No audio was recorded before ``earliest``. ``OnlineRecognizer`` explains the rest."""
        self._recognizer, self._speech = recognizer, speech
        self._earliest = earliest
        self._timeline = timeline = _Timeline(speech)
        self._stream = OnlineRecognizer(
            lambda: recognizer.state, sample_rate, timeline.is_unwanted, is_clip, awake_s
        )
        self.max_delay_s = self._stream.segmenter.batcher.max_delay_s
        self._sample_rate = sample_rate
        self._idle_since = self._timeline.origin

    @property
    def has_passed_over(self) -> bool:
        return self._timeline.has_passed_over

    @property
    def time_s(self) -> float:
        return self._stream.time_s

    @property
    def awake_s(self) -> float:
        return self._stream.awake_s

    @property
    def now(self) -> float:
        return self._timeline.origin + self._stream.time_s

    @property
    def settled(self) -> float:
        """All speech that began before this has been decided."""
        return self._timeline.origin + self._stream.settled_s

    def accept(self, audio: Audio, may_batch: bool = True) -> list[TimedRecognition]:
        now, length_s = time.monotonic(), len(audio) / self._sample_rate
        if now - self._idle_since > max(length_s / 2, WAITED_S):  # so it has just been recorded
            self._timeline.origin = max(now - length_s - self._stream.time_s, self._earliest)
        heard = self._stamped(self._stream.accept(audio, may_batch))
        self.rest()
        return heard

    def rest(self) -> None:
        """The wait for more audio begins now. Until then, the time went on acting on the last."""
        self._idle_since = time.monotonic()

    def interrupt(self) -> list[TimedRecognition]:
        """Some audio is lost here."""
        self._timeline.gaps_s = (self.time_s, self.time_s + FLUSH_S)
        heard = self._stamped(self._stream.accept(np.zeros(FLUSH_S * self._sample_rate)))
        self._timeline.origin = time.monotonic() - self.time_s
        return heard

    def finish(self, last: Audio | None = None) -> list[TimedRecognition]:
        """``last`` came with the audio before it, however long ago that was."""
        recognitions = [] if last is None else self._stream.accept(last)
        return self._stamped(recognitions + self._stream.finish())

    def _stamped(self, recognitions: list[Recognition]) -> list[TimedRecognition]:
        heard, origin = [], self._timeline.origin
        for one in recognitions:
            if one.is_speech and not (one.is_call and self._is_echo(one)):
                said = one.evidence.segment
                start, end = (origin + at * STEP_S for at in (said.speech_start, said.speech_end))
                heard.append(TimedRecognition(one, start, end, origin + one.result.decided_s))
        return heard

    def _is_echo(self, call: Recognition) -> bool:
        start, end = (self._timeline.origin + at * STEP_S for at in call.span)
        segment = call.evidence.segment
        # Speech that is known to be the host's is cut at shorter pauses, which prove nothing.
        follows_quiet = (
            segment.first_step > 0
            and not (segment.cut_start or self._speech.overlaps(start, end))
            and not (call.phone_steps < call.span[0] - SLIP_STEPS).any()
        )
        texts = self._speech.texts(start, end)
        if found := is_echo(call, texts, self._recognizer.engine, follows_quiet):
            log.info("%r was the assistant's own speech, and is no call", call.command.text)
            self._timeline.has_passed_over = True
        return found
