"""The log odds that each kind of command needs, so that other talk sets off no more than allowed.

A bar only ever holds back what the Bayes decision would let through.
"""

import collections
import math
from collections.abc import Iterable, Mapping
from typing import Literal, NamedTuple

import numpy as np

from uvplugin.grammar.command import Command
from uvplugin.grammar.intents import Risk
from uvplugin.result import Decision
from uvplugin.verify.risk import stakes

Form = Literal["brief", "long", "recorded"]
Doubt = Literal["ordinary", "urgent", "spotted"]  # what a question would be about
Account = tuple[Risk | Doubt, Form]

BRIEF_PHONES = 5
# Low and normal each get the other's share too, if other talk comes near none of its commands.
SHARES: dict[Risk, float] = {"low": 0.45, "normal": 0.5, "high": 0.05}
QUESTIONS: dict[Doubt, float] = {"ordinary": 10, "urgent": 5, "spotted": 5}  # for each false accept
NEAR_LOG_ODDS = -5.0
N_TAIL = 10
# Above any level, calibrated log odds of other talk thin out by e in about one nat.
TAIL_NATS = (0.8, 1.25)


def form_of(command: Command) -> Form:
    if any(word.recording for word in command.words):
        return "recorded"
    return "brief" if sum(len(word.phones) for word in command.words) <= BRIEF_PHONES else "long"


class Kind(NamedTuple):
    risk: Risk
    doubt: Doubt
    form: Form

    @classmethod
    def of(cls, command: Command, is_spotted: bool = False) -> "Kind":
        return cls(
            stakes(command).risk,
            "spotted" if is_spotted else "urgent" if command.intent.urgent else "ordinary",
            form_of(command),
        )


class Hit(NamedTuple):
    """Other talk that came near a command."""

    kind: Kind
    log_odds: float
    per_hour: float


class Bars(NamedTuple):
    needed: Mapping[Account, float] = {}

    @classmethod
    def within(cls, per_hour: float, hits: Iterable[Hit]) -> "Bars":
        accounts: dict[Account, list[Hit]] = collections.defaultdict(list)
        for hit in hits:
            if hit.log_odds > NEAR_LOG_ODDS:
                accounts[hit.kind.doubt, hit.kind.form].append(hit)
                if hit.kind.doubt != "spotted":
                    accounts[hit.kind.risk, hit.kind.form].append(hit)
        n_forms = collections.Counter(name for name, _ in accounts)
        shares = SHARES | QUESTIONS
        if not (n_forms["low"] and n_forms["normal"]):
            shares["low"] = shares["normal"] = 1 - SHARES["high"]
        return cls(
            {
                (name, form): _bar(found, per_hour * shares[name] / n_forms[name])
                for (name, form), found in accounts.items()
            }
        )

    def allow(self, kind: Kind, log_odds: float) -> Decision:
        """The most that may come of a command with these log odds against other speech."""
        to_act, to_ask = (self.needed.get((name, kind.form), -math.inf) for name in kind[:2])
        if kind.doubt != "spotted" and log_odds >= to_act:
            return "accept"
        return "ask" if log_odds >= to_ask else "reject"


def _bar(hits: list[Hit], per_hour: float) -> float:
    """Read off where the bank has enough hits, and else from an exponential tail."""
    ranked = sorted(hits, key=lambda hit: -hit.log_odds)
    log_odds = np.array([*(hit.log_odds for hit in ranked), NEAR_LOG_ODDS])
    rates = np.cumsum([hit.per_hour for hit in ranked])
    n_tail = min(N_TAIL, len(ranked))
    if (n_allowed := int(np.searchsorted(rates, per_hour, "right"))) >= n_tail:
        return float(log_odds[n_allowed])
    scale = np.clip(log_odds[:n_tail].mean() - log_odds[n_tail], *TAIL_NATS)
    return float(log_odds[n_tail] + scale * np.log(rates[n_tail - 1] / per_hour))
