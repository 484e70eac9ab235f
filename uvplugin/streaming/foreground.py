"""Finds foreground speech: a nearer, louder voice in talk that does not pause.

A rise and a fall in loudness propose a stretch. The phone network, which leaves out a quieter
talker but not the same talker's quieter words, says whether it stands alone.
"""

from collections.abc import Callable
from typing import NamedTuple

from uvplugin.decision.recognition import Recognition
from uvplugin.streaming.endpoint import AMID_TALK_STEPS, FADING_STEPS, MIN_PAUSE_STEPS
from uvplugin.streaming.segment_decoder import SegmentDecoder
from uvplugin.vad.segmenter import MEMORY_STEPS, Segment, Segmenter

DROP = 10 ** (6 / 10)  # 6 dB below the loudest moment, the foreground speech may have stopped
PEAK_STEPS = 50
GAP_STEPS = 60  # the longest dip inside one stretch
LEAD_STEPS = 40
MAX_STRETCH_STEPS = MEMORY_STEPS - LEAD_STEPS - 2 * GAP_STEPS
CLEAR_STEPS = 12  # without phones, at each end of foreground speech
RETRY_STEPS = 150  # how long it may go on quietly after its last loud sound


class _Stretch(NamedTuple):
    start: int
    due: float
    last: float
    is_amid_talk: bool


class ForegroundSegmenter:
    def __init__(self, segmenter: Segmenter, decoder: SegmentDecoder) -> None:
        self._segmenter, self._decoder = segmenter, decoder
        self._stretch: _Stretch | None = None
        self._talker_from = -1  # a loud stretch that proved to be part of longer talk

    def step(self, around: Segment, awaited_to: Callable[[], float]) -> Recognition | None:
        """Of foreground speech inside the open segment, once it has stopped for long enough.

        What begins before the step ``awaited_to()`` is rather the rest of an unfinished command.
        """
        now = self._segmenter.n_steps
        if (start := self._proposed(around)) is not None and start != self._talker_from:
            start = around.first_step if start + LEAD_STEPS < awaited_to() else start
            self._stretch = _Stretch(start, now, now + RETRY_STEPS, start > around.origin)
        if (stretch := self._stretch) is None or now < stretch.due:
            return None
        self._stretch, has_paused = None, now - around.speech_end >= MIN_PAUSE_STEPS
        is_whole = stretch.start <= around.first_step and not around.cut_start
        if stretch.start < max(around.origin, now - MEMORY_STEPS) or (is_whole and has_paused):
            return None
        segment = Segment(
            stretch.start,
            speech_end=now,
            woken_at=around.woken_at,
            is_foreground=stretch.is_amid_talk and not has_paused,
            long_pauses=tuple(pause for pause in around.long_pauses if pause.start > stretch.start),
        )
        found = self._decoder.recognize(self._segmenter.between(stretch.start, now), segment)
        return self._if_over(found, stretch, around) if len(found.phone_steps) else None

    def _if_over(
        self, found: Recognition, stretch: _Stretch, around: Segment
    ) -> Recognition | None:
        now, heard = self._segmenter.n_steps, found.phone_steps
        start, end = (int(heard[0]), int(heard[-1]) + 1) if found.is_rejected else found.span
        came_before = stretch.start > around.origin and start < stretch.start + CLEAR_STEPS
        if came_before or (found.result.reason == "not_a_command" and now < end + CLEAR_STEPS):
            self._talker_from = stretch.start
            return None
        due = end + self._decoder.state().endpoint.after_foreground(found, self._decoder.is_clip)
        if now >= due:
            segment = found.evidence.segment._replace(speech_start=start, speech_end=end)
            return found._replace(evidence=found.evidence._replace(segment=segment))
        if due <= stretch.last:
            self._stretch = stretch._replace(due=due)
        return None

    def _proposed(self, around: Segment) -> int | None:
        """Where to decode from, if a loud stretch has just proved to be over."""
        for wait in (AMID_TALK_STEPS, FADING_STEPS):
            if (n_steps := _steps_since_rise(self._segmenter.loudness, wait)) is None:
                continue
            start = self._segmenter.n_steps - n_steps - LEAD_STEPS
            is_amid_talk = around.cut_start or start >= around.speech_start
            if is_amid_talk == (wait == AMID_TALK_STEPS):
                return max(start, around.origin)
        return None


def _steps_since_rise(loudness: list[float], wait: int) -> int | None:
    """If the last loud step was just ``wait`` steps ago."""
    if (last := loudness[-wait - 1]) <= loudness[-wait]:
        return None
    level = max(loudness[-wait - PEAK_STEPS : -wait]) / DROP
    if not last >= level > max(loudness[-wait:]):
        return None
    rise = wait + 1
    for back in range(rise, MAX_STRETCH_STEPS + GAP_STEPS):
        if back > rise + GAP_STEPS:
            return rise
        if loudness[-back] >= level:
            rise = back
    return None
