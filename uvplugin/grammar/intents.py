"""Defines what the intents files say, once they are read."""

import functools
from collections import ChainMap
from collections.abc import Iterator
from dataclasses import dataclass, field
from decimal import Decimal
from pathlib import Path
from typing import Any, Literal

from hassil.expression import Expression
from hassil.util import check_excluded_context, check_required_context

from uvplugin.grammar.home import Home
from uvplugin.yaml_schema.node import Node

Risk = Literal["low", "normal", "high"]
RISKS: tuple[Risk, ...] = ("low", "normal", "high")
DEFAULT_GROUP = "default"
YES, NO = ANSWERS = ("AnswerYes", "AnswerNo")  # intents that answer a question, and are no commands
CALL_INTENT = "CallForHelp"  # a call for help without being marked as one
WITHDRAWAL, ARRIVAL = ENDS_OF_CALL = ("CancelHelp", "HelpArrived")  # these always ask first


@dataclass(frozen=True)
class Template:
    expression: Expression
    source: Node


@dataclass(frozen=True, eq=False)
class Recording:
    """A phrase that is given by takes of it instead of by its spelling."""

    takes: tuple[Path, ...]
    text: str  # what results call it
    source: Node


@dataclass(frozen=True)
class ListValue:
    template: Template | Recording
    out: Any  # None: the words that were said
    risk: Risk | None = None
    context: dict[str, Any] = field(default_factory=dict)


@dataclass(frozen=True)
class Wildcard:
    """Any text, which a closed grammar cannot hear."""


@dataclass(frozen=True)
class NumberRange:
    first: Decimal
    last: Decimal
    step: Decimal
    n_steps: int
    n_parts: int  # each step is followed by this many fractions of 1, less one
    multiplier: float | None
    source: Node = field(compare=False, repr=False)

    @functools.cached_property
    def numbers(self) -> list[float]:
        """A whole number is an int."""
        exact = (
            self.first + at * self.step + Decimal(part) / self.n_parts
            for at in range(self.n_steps)
            for part in range(self.n_parts)
        )
        return [float(n) if n % 1 else int(n) for n in dict.fromkeys(exact) if n <= self.last]


SlotList = list[ListValue] | NumberRange | Wildcard


@dataclass
class Intent:
    """None means that the user did not say; see ``uvplugin.decision.risk``."""

    name: str
    risk: Risk | None = None
    confirm: bool | None = None
    urgent: bool | None = None
    call: bool | None = None
    group: str | None = None
    question: str | None = None
    typed: list[str] = field(default_factory=list)  # its templates, as they were written
    is_wake: bool = False  # it stands for a wake phrase, and is never sent to a host

    @property
    def is_keyword(self) -> bool:
        """Whether it is listened for inside other speech."""
        return bool(self.urgent) or self.is_wake


@dataclass(frozen=True)
class Scope:
    rules: ChainMap[str, Template] = field(default_factory=ChainMap)
    lists: ChainMap[str, SlotList] = field(default_factory=ChainMap)
    home: Home = field(default_factory=Home)
    risks: dict[str, Risk] = field(default_factory=dict)  # by the name_key of a value or an entity


@dataclass(frozen=True)
class Conditions:
    """hassil's ``requires_context`` and ``excludes_context``."""

    required: dict[str, Any] = field(default_factory=dict)
    excluded: dict[str, Any] = field(default_factory=dict)

    def allow(self, context: dict[str, Any]) -> bool:
        """As far as ``context`` goes."""
        return check_required_context(
            self.required, context, allow_missing_keys=True
        ) and check_excluded_context(self.excluded, context)

    @property
    def slots(self) -> dict[str, str]:
        """The slots that the context fills, each with its key."""
        return {
            slot if isinstance(slot, str) else key: key
            for key, wanted in self.required.items()
            if isinstance(wanted, dict) and (slot := wanted.get("slot"))
        }


@dataclass(frozen=True, eq=False)
class Block:
    """One entry under ``data``."""

    intent: Intent
    sentences: list[Template | Recording]
    slots: dict[str, Any]
    scope: Scope
    conditions: Conditions = field(default_factory=Conditions)
    response: str = "default"
    is_stock: bool = False


@dataclass
class IntentSet:
    intents: dict[str, Intent] = field(default_factory=dict)
    blocks: list[Block] = field(default_factory=list)
    scope: Scope = field(default_factory=Scope)
    skip_words: list[Template] = field(default_factory=list)
    pronunciations: dict[str, list[Node]] = field(default_factory=dict)
    answers: list[Block] = field(default_factory=list)  # the user's own ways to say yes and no
    groups: dict[str, bool] = field(default_factory=dict)  # whether each is on at the start
    responses: dict[tuple[str, str], str] = field(default_factory=dict)  # by intent and key
    are_requests: bool = False  # unlike answers, they may have fillers and be talked about
    notes: list[str] = field(default_factory=list)  # what was left out, and why

    def recorded_meanings(self) -> Iterator[tuple[dict[str, Any], Recording]]:
        """Each recording with its intent and slots. A list value has no intent."""
        for block in self.blocks + self.answers:
            for sentence in block.sentences:
                if isinstance(sentence, Recording):
                    yield {"intent": block.intent.name, "slots": block.slots}, sentence
        for name, value in self.list_values():
            if isinstance(value.template, Recording):
                yield {"intent": None, "slots": {name: value.out}}, value.template

    def list_values(self) -> Iterator[tuple[str, ListValue]]:
        """Of the shared lists and the blocks' own, each with its list's name."""
        for lists in (self.scope.lists, *(block.scope.lists.maps[0] for block in self.blocks)):
            for name, values in lists.items():
                for value in values if isinstance(values, list) else []:
                    yield name, value
