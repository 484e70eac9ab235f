"""Rough phone scores of a sliding window, for which only its newest sound is heard each time."""

from uvplugin.acoustic.endpointer import Endpointer
from uvplugin.acoustic.network import PhoneScores
from uvplugin.acoustic.sound import MIN_STEPS, Sound
from uvplugin.engine import Engine

CONTEXT_STEPS = 14  # before the seam; those after it are heard again, with what followed them


class Skim:
    def __init__(self) -> None:
        self._sound: Sound | None = None

    def scores(self, engine: Engine, endpointer: Endpointer, start: int) -> PhoneScores | None:
        """From the step ``start`` until now. None if the last window is of no use for that."""
        known, now = self._sound, endpointer.n_steps
        if known is None or not known.first_step <= start < now - MIN_STEPS:
            return None
        if (seam := now - MIN_STEPS + CONTEXT_STEPS) > known.first_step + len(known.phones.ctc):
            return None
        new = engine.hear(endpointer.between(now - MIN_STEPS, now), now - MIN_STEPS)
        self._sound = known.spliced(new, start, seam)
        return self._sound.phones

    def replace(self, sound: Sound) -> None:
        """With a window that was heard whole."""
        self._sound = sound
