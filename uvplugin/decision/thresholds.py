"""The log odds that each kind of command needs, so that other talk sets off no more than allowed.

A bar only ever holds back what the Bayes decision would let through.
"""

import collections
import math
from collections.abc import Iterable, Mapping
from typing import Literal, NamedTuple

import numpy as np

from uvplugin.decision.risk import stakes
from uvplugin.grammar.command import Command
from uvplugin.grammar.intents import Risk
from uvplugin.lexicon.lexicon import Lexicon
from uvplugin.result import Decision

Form = Literal["terse", "brief", "long", "recorded"]
Doubt = Literal["ordinary", "urgent", "spotted"]  # what a question would be about
PromptKind = Doubt | Literal["call", "spotted call"]
ThresholdKey = tuple[Risk | PromptKind, Form]

BRIEF_PHONES = 5
TERSE_PHONES = 3  # calls this short have bars of their own, so that "fire" raises none for "help"
# Low and normal each get the other's share too, if other talk comes near none of its commands.
RISK_SHARES: dict[Risk, float] = {"low": 0.45, "normal": 0.5, "high": 0.05}
# For each false accept. A question about a call sends it unless someone says no, so it is dear.
PROMPT_SHARES: dict[PromptKind, float] = {
    "ordinary": 10,
    "urgent": 5,
    "spotted": 5,
    "call": 1,
    "spotted call": 1,
}
NEAR_LOG_ODDS = -5.0
# Below this a call or a brief urgent command asks, which loses nothing: silence counts as yes.
UNASKED_LOG_ODDS = 2.0
LONE_CALL_LOG_ODDS = 6.0  # one word may be the first of a sentence, so in any doubt it awaits more
# The bank's hour cannot show what happens once in ten. These are from ten hours of Common Voice.
LEAST_FOR_CALLS: dict[ThresholdKey, float] = {
    ("call", "terse"): 3.0,
    ("call", "brief"): 1.0,
    ("call", "long"): 0.0,
    ("spotted call", "terse"): 4.5,
    ("spotted call", "brief"): 4.0,
    ("spotted call", "long"): 3.0,
}
N_TAIL = 10
# Above any level, calibrated log odds of other talk thin out by e in about one nat.
TAIL_NATS = (0.8, 1.25)


def n_phones(command: Command) -> int:
    return sum(len(word.phones) for word in command.words)


def form_of(command: Command) -> Form:
    if any(word.recording for word in command.words):
        return "recorded"
    if command.intent.call and len(command.words) == 1:  # as the dictionary has it, however clipped
        return "terse" if len(Lexicon({}).phones([command.text])) <= TERSE_PHONES else "brief"
    return "brief" if n_phones(command) <= BRIEF_PHONES else "long"


class CommandClass(NamedTuple):
    risk: Risk
    doubt: Doubt
    form: Form
    is_call: bool = False

    @classmethod
    def of(
        cls, command: Command, is_spotted: bool = False, risk: Risk | None = None
    ) -> "CommandClass":
        return cls(
            risk or stakes(command).risk,
            "spotted" if is_spotted else "urgent" if command.intent.urgent else "ordinary",
            form_of(command),
            bool(command.intent.call),
        )

    @property
    def question(self) -> PromptKind:
        if not self.is_call:
            return self.doubt
        return "spotted call" if self.doubt == "spotted" else "call"


class FalseAlarm(NamedTuple):
    """Other talk that came near a command."""

    kind: CommandClass
    log_odds: float
    per_hour: float
    text: str = ""  # of that command; none for a recording


class Thresholds(NamedTuple):
    needed: Mapping[ThresholdKey, float] = {}

    @classmethod
    def within(cls, per_hour: float, hits: Iterable[FalseAlarm]) -> "Thresholds":
        accounts = tails(hits)
        n_forms = collections.Counter(name for name, _ in accounts)
        shares = RISK_SHARES | PROMPT_SHARES
        if not (n_forms["low"] and n_forms["normal"]):
            shares["low"] = shares["normal"] = 1 - RISK_SHARES["high"]
        return cls(
            {
                (name, form): tail.level(per_hour * shares[name] / n_forms[name])
                for (name, form), tail in accounts.items()
            }
        )

    def allow(self, kind: CommandClass, log_odds: float) -> Decision:
        """The most that may come of a command with these log odds against other speech."""
        names = kind.risk, kind.question
        to_act, to_ask = (self.needed.get((name, kind.form), -math.inf) for name in names)
        to_ask = max(to_ask, LEAST_FOR_CALLS.get((kind.question, kind.form), -math.inf))
        if kind.is_call:
            is_lone = kind.form in ("terse", "brief")
            to_act = max(to_act, to_ask, LONE_CALL_LOG_ODDS if is_lone else UNASKED_LOG_ODDS)
        elif (kind.doubt, kind.form) == ("urgent", "brief"):
            to_act = max(to_act, UNASKED_LOG_ODDS)
        if kind.doubt != "spotted" and log_odds >= to_act:
            return "accept"
        return "ask" if log_odds >= to_ask else "reject"


class Tail:
    """How often talk passes each level: read off where the bank has hits, and else exponential."""

    def __init__(self, hits: list[FalseAlarm]) -> None:
        ranked = sorted(hits, key=lambda hit: -hit.log_odds)
        self._log_odds = np.array([*(hit.log_odds for hit in ranked), NEAR_LOG_ODDS])
        self._rates = np.cumsum([hit.per_hour for hit in ranked])
        self._n_tail = n_tail = min(N_TAIL, len(ranked))
        self._foot, self._foot_rate = self._log_odds[n_tail], self._rates[n_tail - 1]
        self._nats = np.clip(self._log_odds[:n_tail].mean() - self._foot, *TAIL_NATS)

    def level(self, per_hour: float) -> float:
        if (n_allowed := int(np.searchsorted(self._rates, per_hour, "right"))) >= self._n_tail:
            return float(self._log_odds[n_allowed])
        return float(self._foot + self._nats * np.log(self._foot_rate / per_hour))

    def per_hour(self, level: float) -> float:
        if level < self._foot:
            return float(self._rates[(self._log_odds[:-1] > level).sum() - 1])
        return float(self._foot_rate * np.exp((self._foot - level) / self._nats))


def tails(hits: Iterable[FalseAlarm]) -> dict[ThresholdKey, Tail]:
    accounts: dict[ThresholdKey, list[FalseAlarm]] = collections.defaultdict(list)
    for hit in hits:
        if hit.log_odds > NEAR_LOG_ODDS:
            accounts[hit.kind.question, hit.kind.form].append(hit)
            if hit.kind.doubt != "spotted":
                accounts[hit.kind.risk, hit.kind.form].append(hit)
    return {account: Tail(found) for account, found in accounts.items()}
