"""Rough phone scores of a sliding window, for which only its newest sound is heard each time."""

from uvplugin.acoustic.model import MIN_STEPS
from uvplugin.acoustic.scores import AcousticScores, PhoneScores
from uvplugin.engine import Engine
from uvplugin.vad.segmenter import Segmenter

CONTEXT_STEPS = 14  # before the seam; those after it are heard again, with what followed them


class Skim:
    def __init__(self) -> None:
        self._sound: AcousticScores | None = None

    def scores(self, engine: Engine, segmenter: Segmenter, start: int) -> PhoneScores | None:
        """From the step ``start`` until now. None if the last window is of no use for that."""
        known, now = self._sound, segmenter.n_steps
        if known is None or not known.first_step <= start < now - MIN_STEPS:
            return None
        if (seam := now - MIN_STEPS + CONTEXT_STEPS) > known.first_step + len(known.phones.ctc):
            return None
        new = engine.score(segmenter.between(now - MIN_STEPS, now), now - MIN_STEPS)
        self._sound = known.spliced(new, start, seam)
        return self._sound.phones

    def replace(self, scores: AcousticScores) -> None:
        """With a window that was heard whole."""
        self._sound = scores
