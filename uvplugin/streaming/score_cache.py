"""Keeps a stream's latest scores, so that the networks need run only on what is new since."""

from uvplugin.acoustic.features import STRIDE, Frames
from uvplugin.acoustic.model import MIN_STEPS
from uvplugin.acoustic.scores import AcousticScores, PhoneScores
from uvplugin.engine import Engine


class ScoreCache:
    """Joined scores are rough: they may show that no command is near, but never accept one."""

    def __init__(self, context_steps: int) -> None:
        """So many steps are scored again on each side of the seam."""
        self._context_steps = context_steps
        self._engine: Engine | None = None
        self.scores = AcousticScores(PhoneScores.silence(0))

    def keep(self, engine: Engine, scores: AcousticScores) -> None:
        self._engine, self.scores = engine, scores

    def extended(self, engine: Engine, log_mels: Frames, first_step: int) -> AcousticScores | None:
        """The scores of these frames, or None if those that are kept would save nothing."""
        end = first_step + len(log_mels) // STRIDE
        start = min(self.scores.end_step - 2 * self._context_steps, end - MIN_STEPS)
        if engine is not self._engine or not self.scores.first_step <= first_step < start:
            return None
        new = engine.score(log_mels[STRIDE * (start - first_step) :], start)
        return self.scores.spliced(new, first_step, start + self._context_steps)
