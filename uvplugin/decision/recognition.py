"""A result, with what streams, questions and hosts need to know beyond it."""

import copy
import dataclasses
import math
from collections.abc import Iterable, Sequence
from typing import Literal, NamedTuple

import numpy as np
from numpy.typing import NDArray

from uvplugin.acoustic.features import STEP_S
from uvplugin.acoustic.scores import AcousticScores
from uvplugin.confidence.posterior import ScoredHypothesis, posterior
from uvplugin.decision.policy import decide, is_worth_acting
from uvplugin.decision.risk import stakes
from uvplugin.decision.thresholds import CommandClass, Thresholds
from uvplugin.grammar.command import Command
from uvplugin.result import Candidate, Decision, Reason, Result
from uvplugin.vad.segmenter import Segment

TALK_PHONES = 6

# The check that decided. uvplugin.diagnostics.explanation words them.
Check = Literal[
    "passed",
    "silence",
    "no_match",
    "other_speech",
    "near_miss",
    "opposite",
    "takes",
    "rival",
    "budget",
    "confirm",
    "spotted",
    "cut",
    "unfinished",
    "area",
    "asleep",
    "repeat",
    "two_commands",
]


class Recognition(NamedTuple):
    result: Result
    commands: tuple[Command, ...] = ()  # one for each candidate
    evidence: tuple[AcousticScores, Segment] | None = None  # for judging it again, as an answer
    check: Check = "silence"
    hypothesis: ScoredHypothesis | None = None  # of the command that was first

    @classmethod
    def of(
        cls,
        hypotheses: Sequence[ScoredHypothesis],
        thresholds: Thresholds,
        is_spotted: bool = False,
    ) -> "Recognition":
        if not hypotheses:
            return cls(Result(decision="reject", reason="not_a_command"), check="no_match")
        ranked, confidences, right, no_command, log_odds = posterior(hypotheses)
        commands = tuple(hypothesis.command for hypothesis in ranked)
        best, _, span, measures, *_ = hypothesis = ranked[0]
        start_s, end_s = (round(max(step, 0) * STEP_S, 2) for step in span)
        reported = (measures or {}) | {"log_odds": log_odds}
        found = Result(
            decision="reject",
            start_s=start_s,
            end_s=end_s,
            candidates=tuple(map(_candidate, commands, confidences)),
            measures={name: np.asarray(v).round(3).tolist() for name, v in reported.items()},
        )
        recognition = cls(found, commands, None, "passed", hypothesis).chosen(0)
        at_stake = stakes(best)
        doubts = right, no_command, at_stake, bool(best.intent.urgent)
        allowed = thresholds.allow(
            CommandClass.of(best, is_spotted, at_stake.risk), hypothesis.against_talk
        )
        decision, reason = decide(*doubts, allowed)
        if reason is None:
            return recognition
        if decide(*doubts)[0] != decision:
            return recognition.withheld(decision, reason, "budget")
        if is_worth_acting(right, no_command, at_stake.risk):
            return recognition.withheld(decision, reason, "confirm")
        is_rival = 1 - right - no_command > no_command or reason == "ambiguous"
        return recognition.withheld(decision, reason, "rival" if is_rival else _doubt(hypothesis))

    @property
    def span(self) -> tuple[int, int]:
        """The steps of the first candidate."""
        assert self.result.start_s is not None and self.result.end_s is not None
        return round(self.result.start_s / STEP_S), round(self.result.end_s / STEP_S)

    @property
    def phone_steps(self) -> NDArray[np.intp]:
        """Where in the stream each phone of its evidence was heard."""
        assert self.evidence is not None
        scores = self.evidence[0]
        return scores.first_step + scores.phones.spikes()

    @property
    def is_speech(self) -> bool:
        return self.result.reason != "no_speech"

    @property
    def is_talk(self) -> bool:
        return self.result.reason == "not_a_command" and len(self.phone_steps) >= TALK_PHONES

    @property
    def is_urgent(self) -> bool:
        return self.result.decision != "reject" and bool(self.commands[0].intent.urgent)

    @property
    def is_call(self) -> bool:
        return self.is_urgent and bool(self.commands[0].intent.call)

    def withheld(self, decision: Decision, reason: Reason, check: Check) -> "Recognition":
        return self._replace(result=self.result.withheld(decision, reason), check=check)

    def chosen(self, rank: int, confidence: float = 0.0) -> "Recognition":
        """With this candidate first and accepted, and at least this sure."""
        order = [rank, *(at for at in range(len(self.commands)) if at != rank)]
        first, *others = (self.result.candidates[at] for at in order)
        first = dataclasses.replace(first, confidence=max(first.confidence, confidence))
        others = [
            dataclasses.replace(c, confidence=min(c.confidence, round(1 - confidence, 4)))
            for c in others
        ]
        result = dataclasses.replace(
            self.result,
            decision="accept",
            reason=None,
            intent=first.intent,
            slots=copy.deepcopy(first.slots),
            text=first.text,
            confidence=first.confidence,
            slot_confidence=_slot_confidence([first, *others]),
            candidates=(first, *others),
        )
        return self._replace(result=result, commands=tuple(self.commands[at] for at in order))

    def placed(self, area: str | None) -> "Recognition":
        """As heard in ``area``. A command that needs an area is incomplete without one."""
        if self.result.decision == "reject":
            return self
        if (command := self.commands[0].placed(area)) is None:
            return self.withheld("reject", "incomplete", "area")
        candidates = (_candidate(command, self.result.confidence), *self.result.candidates[1:])
        slots = copy.deepcopy(command.slots) if self.result.accepted else {}
        result = dataclasses.replace(self.result, slots=slots, candidates=candidates)
        return self._replace(result=result, commands=(command, *self.commands[1:]))


def contenders(recognitions: Iterable[Recognition]) -> list[Recognition]:
    """All that ``most_important`` needs of them, so that a long clip takes no more memory."""
    best: list[Recognition] = []
    accepted: dict[str, Recognition] = {}
    for recognition in recognitions:
        best = [max([*best, recognition], key=_importance)]
        if recognition.result.accepted and len(accepted) < 2:
            accepted.setdefault(recognition.commands[0].meaning, recognition)
    return [*accepted.values(), *best]


def most_important(recognitions: Sequence[Recognition], time_s: float = 0.0) -> Recognition:
    """The one that matters most among those of a clip that is ``time_s`` long."""
    nothing = Recognition(Result(decision="reject", reason="no_speech", decided_s=time_s))
    best = max(recognitions, key=_importance, default=nothing)
    rivals = [
        recognition
        for recognition in recognitions
        if recognition.result.accepted
        and recognition.commands[0].meaning != best.commands[0].meaning
    ]
    if not rivals or best.is_urgent:
        return best
    result = dataclasses.replace(
        best.result.withheld("ask", "ambiguous"),
        candidates=(best.result.candidates[0], rivals[0].result.candidates[0]),
        decided_s=time_s,
    )
    commands = best.commands[0], rivals[0].commands[0]
    return best._replace(result=result, commands=commands, check="two_commands")


def _doubt(hypothesis: ScoredHypothesis) -> Check:
    """The larger part of the doubt that any command was said."""
    if hypothesis.details is None:
        return "takes"
    if hypothesis.details.decoy_lead + hypothesis.log_odds > -math.log(2):
        return "opposite"
    return "near_miss" if hypothesis.beyond_talk > math.log(2) else "other_speech"


def _importance(recognition: Recognition) -> tuple[bool, bool, bool, bool, bool, float]:
    result, is_urgent = recognition.result, recognition.is_urgent
    accepted, asked = result.accepted, result.decision == "ask"
    return (
        is_urgent and accepted,
        accepted,
        is_urgent,
        asked,
        recognition.is_speech,
        result.confidence,
    )


def _slot_confidence(candidates: Sequence[Candidate]) -> dict[str, float]:
    """A slot of the first is right if any candidate that agrees on it was said."""
    return {
        name: round(min(sum(c.confidence for c in candidates if pair in c.slots.items()), 1.0), 4)
        for pair in candidates[0].slots.items()
        for name in pair[:1]
    }


def _candidate(command: Command, probability: float) -> Candidate:
    slots = copy.deepcopy(command.slots)
    return Candidate(command.intent.name, slots, command.text, round(probability, 4))
