"""Defines a decided segment: the public result, with the evidence and the facts behind it."""

import copy
import math
from collections.abc import Sequence
from typing import Any, Literal, NamedTuple

import numpy as np
from numpy.typing import NDArray

from uvplugin.acoustic.features import STEP_S
from uvplugin.confidence.posterior import Evidence, Posterior, ScoredHypothesis
from uvplugin.decision.thresholds import Thresholds
from uvplugin.grammar.command import Command
from uvplugin.result import Candidate, Decision, Reason, Result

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


Ruling = tuple[Decision, Reason | None, Check]


class Situation(NamedTuple):
    """What a decision depends on besides the evidence. The defaults hold nothing back."""

    thresholds: Thresholds = Thresholds()
    awake_to: float = math.inf  # a command that begins after this step lacks its wake phrase
    used_to: float = 0  # the speech before this step has been acted on
    is_placed: bool = False  # it is known at which microphone it was said
    area: str | None = None
    has_two_commands: bool = False  # both candidates were said, in one clip
    may_be_echo: bool = False  # a question that is being spoken has the same words
    # The user has picked it among two, or has confirmed it; for a call, so does the lack of a "no".
    answer: Literal["choice", "yes"] | None = None
    decided_s: float = 0.0


class Recognition(NamedTuple):
    """Only ``policy.decide`` makes one."""

    result: Result
    check: Check
    commands: tuple[Command, ...]  # one for each candidate
    evidence: Evidence
    situation: Situation

    @classmethod
    def of(
        cls,
        ruling: Ruling,
        posterior: Posterior | None,
        placed: Command | None,
        evidence: Evidence,
        situation: Situation,
    ) -> "Recognition":
        """Writes out a ruling. ``placed`` is the first command as it was said in its area."""
        decision, reason, check = ruling
        fields: dict[str, Any] = {}
        commands = (placed or posterior.commands[0], *posterior.commands[1:]) if posterior else ()
        if posterior:
            fields = _findings(posterior, commands)
        if decision == "accept":
            first = commands[0]
            fields |= {
                "intent": first.intent.name,
                "slots": copy.deepcopy(first.slots),
                "text": first.text,
            }
        result = Result(decision=decision, reason=reason, decided_s=situation.decided_s, **fields)
        return cls(result, check, commands, evidence, situation)

    @property
    def command(self) -> Command:
        """That of the first candidate."""
        return self.commands[0]

    @property
    def hypothesis(self) -> ScoredHypothesis | None:
        return self.evidence.posterior.best if self.evidence.posterior and self.commands else None

    @property
    def span(self) -> tuple[int, int]:
        """The steps of the first candidate."""
        assert self.hypothesis is not None
        return max(self.hypothesis.span[0], 0), max(self.hypothesis.span[1], 0)

    @property
    def phone_steps(self) -> NDArray[np.intp]:
        """Where in the stream each phone of the segment was heard."""
        return self.evidence.scores.first_step + self.evidence.scores.phones.spikes()

    @property
    def is_rejected(self) -> bool:
        return self.result.decision == "reject"

    @property
    def is_speech(self) -> bool:
        return self.result.reason != "no_speech"

    @property
    def is_talk(self) -> bool:
        return self.result.reason == "not_a_command" and len(self.phone_steps) >= TALK_PHONES

    @property
    def is_urgent(self) -> bool:
        return not self.is_rejected and bool(self.command.intent.urgent)

    @property
    def is_call(self) -> bool:
        return self.is_urgent and bool(self.command.intent.call)

    def without_scores(self) -> "Recognition":
        """For keeping: the scores are large, and hold the words of any talk around the command."""
        return self._replace(evidence=self.evidence._replace(scores=Evidence().scores))


def _findings(posterior: Posterior, commands: Sequence[Command]) -> dict[str, Any]:
    """The fields that a result has whatever its decision."""
    start_s, end_s = (round(max(step, 0) * STEP_S, 2) for step in posterior.best.span)
    said = list(zip(posterior.commands, posterior.confidences, strict=True))
    return {
        "confidence": posterior.confidences[0],
        "slot_confidence": {  # a slot is right if any candidate that agrees on it was said
            slot[0]: round(min(sum(p for one, p in said if slot in one.slots.items()), 1.0), 4)
            for slot in posterior.commands[0].slots.items()
        },
        "start_s": start_s,
        "end_s": end_s,
        "candidates": tuple(
            Candidate(one.intent.name, copy.deepcopy(one.slots), one.text, confidence)
            for one, confidence in zip(commands, posterior.confidences, strict=True)
        ),
        "measures": posterior.measures,
    }
