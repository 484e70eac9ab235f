"""What the intents files say, once they are read."""

from collections import ChainMap
from dataclasses import dataclass, field
from typing import Any, Literal

from hassil.expression import Expression

from uvplugin.yamlfile import Node

Risk = Literal["low", "normal", "high"]
RISKS: tuple[Risk, ...] = ("low", "normal", "high")


@dataclass(frozen=True)
class Template:
    expression: Expression
    source: Node


@dataclass(frozen=True)
class ListValue:
    template: Template
    out: Any  # None: the words that were said
    risk: Risk | None = None


@dataclass(frozen=True)
class NumberRange:
    numbers: tuple[float, ...]
    multiplier: float | None
    source: Node = field(compare=False)


SlotList = list[ListValue] | NumberRange


@dataclass
class Intent:
    """None means that the user did not say; see ``uvplugin.verify.risk``."""

    name: str
    risk: Risk | None = None
    confirm: bool | None = None
    urgent: bool | None = None


@dataclass(frozen=True)
class Scope:
    rules: ChainMap[str, Template] = field(default_factory=ChainMap)
    lists: ChainMap[str, SlotList] = field(default_factory=ChainMap)


@dataclass(frozen=True, eq=False)
class Block:
    """One entry under ``data``."""

    intent: Intent
    sentences: list[Template]
    slots: dict[str, Any]
    scope: Scope


@dataclass
class Vocabulary:
    intents: dict[str, Intent] = field(default_factory=dict)
    blocks: list[Block] = field(default_factory=list)
    scope: Scope = field(default_factory=Scope)
    skip_words: list[Template] = field(default_factory=list)
    pronunciations: dict[str, list[Node]] = field(default_factory=dict)
