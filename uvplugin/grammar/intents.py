"""What the intents files say, once they are read."""

from collections import ChainMap
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Literal

from hassil.expression import Expression

from uvplugin.yamlfile import Node

Risk = Literal["low", "normal", "high"]
RISKS: tuple[Risk, ...] = ("low", "normal", "high")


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
    typed: list[str] = field(default_factory=list)  # its templates, as they were written


@dataclass(frozen=True)
class Scope:
    rules: ChainMap[str, Template] = field(default_factory=ChainMap)
    lists: ChainMap[str, SlotList] = field(default_factory=ChainMap)


@dataclass(frozen=True, eq=False)
class Block:
    """One entry under ``data``."""

    intent: Intent
    sentences: list[Template | Recording]
    slots: dict[str, Any]
    scope: Scope


@dataclass
class Vocabulary:
    intents: dict[str, Intent] = field(default_factory=dict)
    blocks: list[Block] = field(default_factory=list)
    scope: Scope = field(default_factory=Scope)
    skip_words: list[Template] = field(default_factory=list)
    pronunciations: dict[str, list[Node]] = field(default_factory=dict)

    def recorded_meanings(self) -> Iterator[tuple[dict[str, Any], Recording]]:
        """Each recording with its intent and slots. A list value has no intent."""
        for block in self.blocks:
            for sentence in block.sentences:
                if isinstance(sentence, Recording):
                    yield {"intent": block.intent.name, "slots": block.slots}, sentence
        for lists in (self.scope.lists, *(block.scope.lists.maps[0] for block in self.blocks)):
            for name, values in lists.items():
                for value in values if isinstance(values, list) else []:
                    if isinstance(value.template, Recording):
                        yield {"intent": None, "slots": {name: value.out}}, value.template
