"""How long a pause ends an utterance, given what was said so far. All in 20 ms steps."""

from typing import NamedTuple

from uvplugin.acoustic.features import STEP_S
from uvplugin.decision.recognition import Recognition
from uvplugin.decision.thresholds import form_of

FIRST_LOOK_STEPS = 9
FINISHED_STEPS = 12  # after an urgent command, and one that nothing can follow
OTHER_STEPS = 35  # after other speech, and a doubtful call, which must be asked about only once
MAY_GO_ON_STEPS = 50  # after a command that a longer one begins with
INCOMPLETE_STEPS = 75
TAKE_PAUSE_FACTOR = 1.5  # on the longest pause that is expected
PIECE_STEPS, SLOW_PIECE_STEPS = 750, 1400  # the most sound that is judged at once


class EndpointRules(NamedTuple):
    slow_steps: float = 0  # after anything but a finished command
    taken_steps: float = 0  # after the first part of a command

    @classmethod
    def of(cls, pause_seconds: float | None, longest_taken_steps: int) -> "EndpointRules":
        slow_steps = pause_seconds / STEP_S + OTHER_STEPS if pause_seconds else 0
        return cls(slow_steps, TAKE_PAUSE_FACTOR * longest_taken_steps)

    @property
    def piece_steps(self) -> int:
        return SLOW_PIECE_STEPS if self.slow_steps else PIECE_STEPS

    def after(self, recognition: Recognition, is_amid_talk: bool) -> float:
        """Amid talk, a word like "stop" more often opens a sentence than stands alone."""
        if recognition.result.reason == "incomplete":
            return max(INCOMPLETE_STEPS, *self)
        if recognition.is_urgent:
            return FINISHED_STEPS if recognition.result.accepted else OTHER_STEPS
        if recognition.result.decision == "reject":
            return max(OTHER_STEPS, self.slow_steps)
        if (command := recognition.commands[0]).can_go_on:
            return max(MAY_GO_ON_STEPS, self.slow_steps)
        is_brief = form_of(command) == "brief"
        return OTHER_STEPS if is_amid_talk and is_brief else FINISHED_STEPS
