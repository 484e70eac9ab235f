"""Sets the log odds that each class of command needs, so that other talk stays within the budget.

A threshold only ever holds back what the Bayes decision would let through.
"""

import collections
import math
from collections.abc import Iterable, Mapping
from typing import NamedTuple

import numpy as np

from uvplugin.decision import costs
from uvplugin.decision.costs import PromptKind
from uvplugin.grammar.command import Command
from uvplugin.grammar.form import Form, form_of
from uvplugin.grammar.intents import Risk

ThresholdKey = tuple[Risk | PromptKind, Form]

NEAR_LOG_ODDS = -5.0
N_TAIL = 10
# Above any level, calibrated log odds of other talk thin out by e in about one nat.
TAIL_NATS = (0.8, 1.25)


class CommandClass(NamedTuple):
    risk: Risk
    prompt: PromptKind
    form: Form

    @classmethod
    def of(cls, command: Command, risk: Risk, is_spotted: bool) -> "CommandClass":
        intent = command.intent
        prompt: PromptKind = "spotted" if is_spotted else "urgent" if intent.urgent else "ordinary"
        if intent.call:
            prompt = "spotted call" if is_spotted else "call"
        return cls(risk, "wake" if intent.is_wake else prompt, form_of(command))

    @property
    def is_spotted(self) -> bool:
        return self.prompt in ("spotted", "spotted call", "wake")


class FalseAlarm(NamedTuple):
    """Other talk that came near a command."""

    command_class: CommandClass
    log_odds: float
    per_hour: float
    text: str = ""  # of that command, as is the key; a typical recording has neither
    key: str = ""


class Thresholds(NamedTuple):
    needed: Mapping[ThresholdKey, float] = {}

    @classmethod
    def within(cls, per_hour: float, alarms: Iterable[FalseAlarm]) -> "Thresholds":
        by_key = tails(alarms)
        n_forms = collections.Counter(name for name, _ in by_key)
        shares = costs.RISK_SHARES | costs.PROMPT_SHARES
        if not (n_forms["low"] and n_forms["normal"]):
            shares["low"] = shares["normal"] = 1 - costs.RISK_SHARES["high"]
        rates = {key: per_hour * shares[key[0]] / n_forms[key[0]] for key in by_key}
        return cls({key: tail.level(rates[key]) for key, tail in by_key.items()})

    def of(self, command_class: CommandClass) -> tuple[float, float]:
        """The log odds against other speech that such a command needs to ask, and to act."""
        risk, prompt, form = command_class
        to_act, to_ask = (self.needed.get((name, form), -math.inf) for name in (risk, prompt))
        to_ask = max(to_ask, costs.LEAST_FOR_CALLS.get((prompt, form), -math.inf))
        if command_class.is_spotted:
            return to_ask, math.inf
        if prompt == "call":
            is_lone = form in ("terse", "brief")
            to_act = max(
                to_act, to_ask, costs.LONE_CALL_LOG_ODDS if is_lone else costs.UNASKED_LOG_ODDS
            )
        elif (prompt, form) == ("urgent", "brief"):
            to_act = max(to_act, costs.UNASKED_LOG_ODDS)
        return to_ask, to_act


class Tail:
    """How often talk passes each level: as the bank shows, and beyond that exponentially less."""

    def __init__(self, alarms: list[FalseAlarm]) -> None:
        ranked = sorted(alarms, key=lambda alarm: -alarm.log_odds)
        self._log_odds = np.array([*(alarm.log_odds for alarm in ranked), NEAR_LOG_ODDS])
        self._rates = np.cumsum([alarm.per_hour for alarm in ranked])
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


def tails(alarms: Iterable[FalseAlarm]) -> dict[ThresholdKey, Tail]:
    by_key: dict[ThresholdKey, list[FalseAlarm]] = collections.defaultdict(list)
    for alarm in (alarm for alarm in alarms if alarm.log_odds > NEAR_LOG_ODDS):
        risk, prompt, form = alarm.command_class
        by_key[prompt, form].append(alarm)
        if not alarm.command_class.is_spotted:
            by_key[risk, form].append(alarm)
    return {key: Tail(found) for key, found in by_key.items()}
