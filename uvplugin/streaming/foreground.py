"""Finds a nearer voice in talk that does not pause.

A rise and a fall in loudness propose a stretch. The phone network, which leaves out a quieter
talker but not the same talker's quieter words, says whether it stands alone.
"""

from collections.abc import Callable
from typing import NamedTuple

from uvplugin.decision.recognition import Recognition
from uvplugin.streaming.endpoint import FIRST_LOOK_STEPS
from uvplugin.streaming.segment_decoder import SegmentDecoder
from uvplugin.vad.segmenter import MEMORY_STEPS, Segment, Segmenter

DROP = 10 ** (6 / 10)  # 6 dB below the loudest moment, the nearer voice may have stopped
PEAK_STEPS = 50
GAP_STEPS = 60  # the longest dip inside one stretch
LEAD_STEPS = 40
# The wait after the fall: if other talk came first, and if it may all be one sentence fading.
AMID_TALK_STEPS, FADING_STEPS = 26, 60
MAX_STRETCH_STEPS = MEMORY_STEPS - LEAD_STEPS - 2 * GAP_STEPS
CLEAR_STEPS = 12  # without phones, at each end of a nearer voice
LEAST_PAUSE_STEPS = 16
LOOK_AGAIN_STEPS = 150  # how long it may go on quietly after its last loud sound


class _Stretch(NamedTuple):
    start: int
    due: float
    last: float
    is_amid_talk: bool


class ForegroundSegmenter:
    def __init__(self, segmenter: Segmenter, hearer: SegmentDecoder) -> None:
        self._segmenter = segmenter
        self._hearer = hearer
        self._stretch: _Stretch | None = None
        self._talker_from = -1  # a loud stretch that proved to be part of longer talk

    def step(self, utterance: Segment, awaited_to: Callable[[], float]) -> Recognition | None:
        """On a nearer voice inside ``utterance``, once it has been silent for long enough.

        What begins before the step ``awaited_to()`` is rather the rest of an unfinished command.
        """
        segmenter, now = self._segmenter, self._segmenter.n_steps
        if (start := self._proposed(utterance)) is not None and start != self._talker_from:
            start = utterance.first_step if start + LEAD_STEPS < awaited_to() else start
            self._stretch = _Stretch(start, now, now + LOOK_AGAIN_STEPS, start > utterance.origin)
        if (stretch := self._stretch) is None or now < stretch.due:
            return None
        self._stretch = None
        is_whole = stretch.start <= utterance.first_step and not utterance.cut_start
        is_gone = stretch.start < max(utterance.origin, now - MEMORY_STEPS)
        if is_gone or (is_whole and segmenter.pause_steps >= FIRST_LOOK_STEPS):
            return None
        return self._listen(stretch, utterance)

    def _listen(self, stretch: _Stretch, around: Segment) -> Recognition | None:
        now = self._segmenter.n_steps
        near = Segment(stretch.start, now, woken_at=around.woken_at)
        near.is_nearer = stretch.is_amid_talk and self._segmenter.pause_steps < FIRST_LOOK_STEPS
        near.long_pauses = [pause for pause in around.long_pauses if pause.start > stretch.start]
        recognition = self._hearer.recognition(self._segmenter.between(stretch.start, now), near)
        if not len(heard := recognition.phone_steps):
            return None
        near.speech_start, near.speech_end = int(heard[0]), int(heard[-1]) + 1
        if recognition.result.decision != "reject":
            near.speech_start, near.speech_end = recognition.span
        came_before = (
            stretch.start > around.origin and near.speech_start < stretch.start + CLEAR_STEPS
        )
        goes_on = (
            recognition.result.reason == "not_a_command" and now < near.speech_end + CLEAR_STEPS
        )
        if came_before or goes_on:
            self._talker_from = stretch.start
            return None
        due = near.speech_end + max(self._hearer.pause_over_talk(recognition), LEAST_PAUSE_STEPS)
        if now >= due:
            return recognition
        if due <= stretch.last:
            self._stretch = stretch._replace(due=due)
        return None

    def _proposed(self, utterance: Segment) -> int | None:
        """Where to listen from, if a loud stretch has just proved to be over."""
        for wait in (AMID_TALK_STEPS, FADING_STEPS):
            if (n_steps := _steps_since_rise(self._segmenter.loudness, wait)) is None:
                continue
            start = self._segmenter.n_steps - n_steps - LEAD_STEPS
            is_amid_talk = utterance.cut_start or start >= utterance.speech_start
            if is_amid_talk == (wait == AMID_TALK_STEPS):
                return max(start, utterance.origin)
        return None


def _steps_since_rise(loudness: list[float], wait: int) -> int | None:
    """If the last loud step was just ``wait`` steps ago."""
    if (last := loudness[-wait - 1]) <= loudness[-wait]:
        return None
    bar = max(loudness[-wait - PEAK_STEPS : -wait]) / DROP
    if not last >= bar > max(loudness[-wait:]):
        return None
    rise = wait + 1
    for back in range(rise, MAX_STRETCH_STEPS + GAP_STEPS):
        if back > rise + GAP_STEPS:
            return rise
        if loudness[-back] >= bar:
            rise = back
    return None
