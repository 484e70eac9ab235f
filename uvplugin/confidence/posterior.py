"""Joins the typed and the recorded hypotheses of a segment into one posterior.

Their scores are on different scales. Their calibrated odds against "no command" are not.
"""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from uvplugin.acoustic.scores import AcousticScores, PhoneScores
from uvplugin.confidence.features import ConfidenceFeatures
from uvplugin.decode.nbest import N_RANKS
from uvplugin.grammar.command import Command
from uvplugin.vad.segmenter import WHOLE, Segment

# The verifiers' priors are for deciding, and so err on the safe side. Confidence is for telling the
# truth, and takes what is no command to be this much rarer.
CAUTION = 3.0


class Details(NamedTuple):
    """What an explanation shows of a typed command."""

    measures: ConfidenceFeatures
    first_step: int  # of the scores that they were taken on
    decoy_lead: float


class ScoredHypothesis(NamedTuple):
    command: Command
    log_odds: float  # against no command
    span: tuple[int, int]  # steps of the stream
    measures: dict[str, Any] | None  # None for a rival that was not itself verified
    beyond_talk: float = 0.0  # how much of its doubt is about near misses, and not other speech
    details: Details | None = None

    @property
    def against_talk(self) -> float:
        """The log odds that the budget sets its thresholds on."""
        return self.log_odds + self.beyond_talk

    def shifted(self, log_odds: float) -> "ScoredHypothesis":
        return self._replace(log_odds=self.log_odds + log_odds)


Hypotheses = list[ScoredHypothesis]


class Posterior(NamedTuple):
    best: ScoredHypothesis  # the likeliest that was verified
    commands: tuple[Command, ...]  # one for each meaning, with the best first
    confidences: tuple[float, ...]
    right: float  # by the cautious priors: the probability of the best, and of no command
    no_command: float
    measures: dict[str, Any]  # as a result reports them

    def chosen(self, rank: int, confidence: float) -> "Posterior":
        """With this command first, and at least this sure, as after an answer to a question."""
        others = [at for at in range(len(self.commands)) if at != rank]
        capped = (min(self.confidences[at], round(1 - confidence, 4)) for at in others)
        return self._replace(
            commands=tuple(self.commands[at] for at in (rank, *others)),
            confidences=(max(self.confidences[rank], confidence), *capped),
        )


class Evidence(NamedTuple):
    """All that is known of a segment before the decision."""

    scores: AcousticScores = AcousticScores(PhoneScores.silence(0))
    segment: Segment = WHOLE
    posterior: Posterior | None = None  # None if no command comes near it
    is_spotted: bool = False  # the posterior is that of a keyword inside the segment
    is_incomplete: bool = False  # it is rather the beginning of a command
    is_cut: bool = False  # its speech runs on into the segment before or after it
    has_phones: bool = False


def posterior(hypotheses: Sequence[ScoredHypothesis]) -> Posterior | None:
    if all(hypothesis.measures is None for hypothesis in hypotheses):
        return None
    pooled: dict[str, ScoredHypothesis] = {}
    for hypothesis in sorted(hypotheses, key=lambda b: (b.measures is None, -b.log_odds)):
        if (same := pooled.get(meaning := hypothesis.command.meaning)) is not None:
            hypothesis = same._replace(
                log_odds=float(np.logaddexp(same.log_odds, hypothesis.log_odds))
            )
        pooled[meaning] = hypothesis
    ranked = sorted(pooled.values(), key=lambda hypothesis: -hypothesis.log_odds)
    first = next(at for at, hypothesis in enumerate(ranked) if hypothesis.measures is not None)
    ranked.insert(0, ranked.pop(first))
    logs = np.array([0.0, *(hypothesis.log_odds for hypothesis in ranked)])
    no_command, *probabilities = np.exp(logs - np.logaddexp.reduce(logs)).tolist()
    log_odds = logs[1] - np.logaddexp.reduce(np.delete(logs, 1))  # of the best against all else
    measures = (ranked[0].measures or {}) | {"log_odds": log_odds}
    total = 1 - no_command + no_command / CAUTION
    return Posterior(
        ranked[0],
        tuple(hypothesis.command for hypothesis in ranked[:N_RANKS]),
        tuple(round(probability / total, 4) for probability in probabilities[:N_RANKS]),
        probabilities[0],
        no_command,
        {name: np.asarray(value).round(3).tolist() for name, value in measures.items()},
    )


def joint_log_odds(*log_odds: float) -> float:
    """The log odds that independent claims all hold, where two failures at once are rare."""
    return -float(np.logaddexp.reduce(-np.array(log_odds)))
