"""What typed and recorded commands each make of an utterance, joined into one posterior.

Their scores are on different scales. Their calibrated odds against "no command" are not.
"""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from uvplugin.confidence.features import Measures
from uvplugin.decode.nbest import N_RANKS
from uvplugin.grammar.command import Command

# The verifiers' priors are for deciding, and so err on the safe side. Confidence is for telling the
# truth, and takes what is no command to be this much rarer.
CAUTION = 3.0


class Details(NamedTuple):
    """What an explanation shows of a typed command."""

    measures: Measures
    first_step: int  # of the sound that they were taken on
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
        """The log odds that the budget sets its bars on."""
        return self.log_odds + self.beyond_talk


class Posterior(NamedTuple):
    hypotheses: list[
        ScoredHypothesis
    ]  # one for each meaning; the first is the best that was verified
    confidences: list[float]
    right: float  # by the cautious priors: the probability of the first, and of no command
    no_command: float
    log_odds: float  # of the first against all else


def posterior(hypotheses: Sequence[ScoredHypothesis]) -> Posterior:
    """At least one must be verified."""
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
    confidences = [p / (1 - no_command + no_command / CAUTION) for p in probabilities[:N_RANKS]]
    log_odds = float(logs[1] - np.logaddexp.reduce(np.delete(logs, 1)))
    return Posterior(ranked[:N_RANKS], confidences, probabilities[0], no_command, log_odds)


def joint_log_odds(*log_odds: float) -> float:
    """The log odds that independent claims all hold, where two failures at once are rare."""
    return -float(np.logaddexp.reduce(-np.array(log_odds)))
