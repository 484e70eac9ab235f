"""What typed and recorded commands each make of an utterance, joined into one posterior.

Their scores are on different scales. Their calibrated odds against "no command" are not.
"""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from uvplugin.grammar.command import Command
from uvplugin.ranking import N_RANKS
from uvplugin.verify.measures import Measures

# The verifiers' priors are for deciding, and so err on the safe side. Confidence is for telling the
# truth, and takes what is no command to be this much rarer.
CAUTION = 3.0


class Grounds(NamedTuple):
    """What an explanation shows of a typed command."""

    measures: Measures
    first_step: int  # of the sound that they were taken on
    decoy_lead: float


class Belief(NamedTuple):
    command: Command
    log_odds: float  # against no command
    span: tuple[int, int]  # steps of the stream
    measures: dict[str, Any] | None  # None for a rival that was not itself verified
    beyond_talk: float = 0.0  # how much of its doubt is about near misses, and not other speech
    grounds: Grounds | None = None

    @property
    def against_talk(self) -> float:
        """The log odds that the budget sets its bars on."""
        return self.log_odds + self.beyond_talk


class Posterior(NamedTuple):
    beliefs: list[Belief]  # one for each meaning; the first is the best that was verified
    confidences: list[float]
    right: float  # by the cautious priors: the probability of the first, and of no command
    no_command: float
    log_odds: float  # of the first against all else


def posterior(beliefs: Sequence[Belief]) -> Posterior:
    """At least one must be verified."""
    pooled: dict[str, Belief] = {}
    for belief in sorted(beliefs, key=lambda b: (b.measures is None, -b.log_odds)):
        if (same := pooled.get(meaning := belief.command.meaning)) is not None:
            belief = same._replace(log_odds=float(np.logaddexp(same.log_odds, belief.log_odds)))
        pooled[meaning] = belief
    ranked = sorted(pooled.values(), key=lambda belief: -belief.log_odds)
    first = next(at for at, belief in enumerate(ranked) if belief.measures is not None)
    ranked.insert(0, ranked.pop(first))
    logs = np.array([0.0, *(belief.log_odds for belief in ranked)])
    no_command, *probabilities = np.exp(logs - np.logaddexp.reduce(logs)).tolist()
    confidences = [p / (1 - no_command + no_command / CAUTION) for p in probabilities[:N_RANKS]]
    log_odds = float(logs[1] - np.logaddexp.reduce(np.delete(logs, 1)))
    return Posterior(ranked[:N_RANKS], confidences, probabilities[0], no_command, log_odds)


def of_all(*log_odds: float) -> float:
    """The log odds that independent claims all hold, where two failures at once are rare."""
    return -float(np.logaddexp.reduce(-np.array(log_odds)))
