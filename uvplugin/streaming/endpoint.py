"""Sets how long a pause ends an utterance, given what was said so far. All is in 20 ms steps."""

from typing import NamedTuple

from uvplugin.acoustic.features import STEP_S
from uvplugin.decision.recognition import Recognition
from uvplugin.decision.risk import stakes
from uvplugin.grammar.form import form_of
from uvplugin.vad.segmenter import Segment

MIN_PAUSE_STEPS = 9  # the first point at which a segment is decoded
QUICK_STEPS = 12  # after an urgent command, and a finished one of low risk
FINISHED_STEPS = 28  # 0.5 s in which "... in ten minutes" may follow, and the detector's delay
OTHER_STEPS = 35  # after other speech, and a doubtful call, which must be asked about only once
MAY_GO_ON_STEPS = 50  # after a command that a longer one begins with
INCOMPLETE_STEPS = 75
TAKE_PAUSE_FACTOR = 1.5  # on the longest pause inside any recorded phrase
RECENT_TALK_STEPS = 500  # other speech this recent means that people are talking
# Foreground speech ends with a fall in loudness, not with silence. It is decoded so long after
# that: if other talk came first, and if it may all be one sentence fading.
AMID_TALK_STEPS, FADING_STEPS = 26, 60
MIN_FOREGROUND_PAUSE_STEPS = 16
MAX_SEGMENT_STEPS, MAX_SLOW_SEGMENT_STEPS = 750, 1400  # the longest segment


def is_talk_over(segment: Segment, pause_steps: int) -> bool:
    """The rule for speech that is not decoded as a command."""
    return pause_steps >= OTHER_STEPS


class EndpointRules(NamedTuple):
    slow_steps: float = 0  # after anything but an urgent command
    taken_steps: float = 0  # after the first part of a command

    @classmethod
    def of(cls, pause_seconds: float | None, longest_taken_steps: int) -> "EndpointRules":
        slow_steps = pause_seconds / STEP_S + OTHER_STEPS if pause_seconds else 0
        return cls(slow_steps, TAKE_PAUSE_FACTOR * longest_taken_steps)

    @property
    def max_steps(self) -> int:
        return MAX_SLOW_SEGMENT_STEPS if self.slow_steps else MAX_SEGMENT_STEPS

    def after_segment(self, partial: Recognition, talked_to: float) -> float:
        """From the end of the segment's speech. Other talk last ended at the step ``talked_to``."""
        segment = partial.evidence.segment
        wanted = self._after(partial, segment.speech_start < talked_to + RECENT_TALK_STEPS)
        if wanted > FINISHED_STEPS:
            return wanted
        # The detector may linger on an echo or a breath, or miss a faint last sound.
        lingered = segment.speech_end - partial.span[1]
        if wanted == FINISHED_STEPS:
            return wanted - min(lingered, 0)
        return max(wanted - max(lingered, 0), MIN_PAUSE_STEPS)

    def after_foreground(self, partial: Recognition, is_clip: bool) -> float:
        """A clip, unlike live audio, loses nothing by making sure that no more words follow."""
        least = OTHER_STEPS if is_clip else MIN_FOREGROUND_PAUSE_STEPS
        return max(self._after(partial, is_amid_talk=True), least)

    def _after(self, partial: Recognition, is_amid_talk: bool) -> float:
        """Amid talk, a word like "stop" more often opens a sentence than stands alone."""
        if partial.result.reason == "incomplete":
            return max(INCOMPLETE_STEPS, *self)
        if partial.is_urgent:
            return QUICK_STEPS if partial.result.accepted else OTHER_STEPS
        if partial.is_rejected:
            return max(OTHER_STEPS, self.slow_steps)
        if (command := partial.command).can_go_on:
            return max(MAY_GO_ON_STEPS, self.slow_steps)
        if is_amid_talk and form_of(command) == "brief":
            return max(OTHER_STEPS, self.slow_steps)
        is_quick = stakes(command).risk == "low"
        return max(QUICK_STEPS if is_quick else FINISHED_STEPS, self.slow_steps)
