"""Lets each stretch of sound act once, and only after a wake phrase where one is needed."""

import math

from uvplugin.decision.recognition import Recognition


class Gate:
    """Counts in steps of the stream."""

    def __init__(self, awake_to: float) -> None:
        """With infinity, someone else does the waking."""
        self.awake_to = awake_to or -math.inf
        self.used_to = 0

    @property
    def can_sleep(self) -> bool:
        return self.awake_to != math.inf

    def wake(self, step: int, n_steps: float) -> None:
        self.used_to, self.awake_to = step, step + n_steps

    def admit(self, recognition: Recognition, needs_waking: bool) -> Recognition:
        if recognition.result.decision == "reject":
            return recognition
        start, end = recognition.span
        is_asleep = needs_waking and start > self.awake_to and not recognition.is_urgent
        if is_asleep or (start + end) // 2 < self.used_to:
            return recognition.withheld(
                "reject", "not_a_command", "asleep" if is_asleep else "repeat"
            )
        self.used_to = end
        if self.can_sleep:
            self.awake_to = -math.inf
        return recognition
