"""Defines what the recogniser reports about one utterance."""

import dataclasses
import json
from dataclasses import dataclass, field
from typing import Any, Literal

Decision = Literal["accept", "ask", "reject"]
Reason = Literal["no_speech", "not_a_command", "incomplete", "ambiguous", "needs_confirmation"]


@dataclass(frozen=True)
class Candidate:
    """A command that may have been said. It is a guess, never something to run."""

    intent: str
    slots: dict[str, Any]
    text: str
    confidence: float


@dataclass(frozen=True, kw_only=True)
class Result:
    """``intent``, ``slots`` and ``text`` are filled only when ``decision`` is "accept"."""

    file: str | None = None
    decision: Decision
    intent: str | None = None
    slots: dict[str, Any] = field(default_factory=dict)
    text: str = ""
    confidence: float = 0.0  # the probability that the first candidate is what was said
    slot_confidence: dict[str, float] = field(default_factory=dict)  # for each of its slots
    reason: Reason | None = None
    start_s: float | None = None
    end_s: float | None = None
    decided_s: float = 0.0
    candidates: tuple[Candidate, ...] = ()
    measures: dict[str, Any] = field(default_factory=dict)

    @property
    def accepted(self) -> bool:
        return self.decision == "accept"

    def to_dict(self) -> dict[str, Any]:
        fields = dataclasses.asdict(self)
        return fields | {"candidates": list(fields["candidates"])}

    def to_json(self) -> str:
        return json.dumps(self.to_dict(), allow_nan=False)
