"""Defines a command: what one path through the graph says and means."""

import dataclasses
import functools
import json
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any, NamedTuple

from uvplugin.acoustic.phones import Pronunciation
from uvplugin.grammar.home import Entity, Place
from uvplugin.grammar.intents import Block, Intent, Recording, Risk
from uvplugin.lexicon.lexicon import SUFFIX_S

BUILT_IN = "Hass"  # what the names of Home Assistant's own intents begin with


class SpokenWord(NamedTuple):
    text: str
    phones: Pronunciation
    recording: Recording | None = None  # such a word has no phones
    slot: str | None = None
    is_skipped: bool = False
    filler_nats: float = 0.0  # what it cost, if it was skipped as a built-in filler


@dataclass(frozen=True, eq=False)
class Command:
    block: Block
    slots: dict[str, Any]  # one that stands for "here" is None until the command is placed
    context: dict[str, Any]  # of its list values
    value_risks: list[tuple[str | None, Risk]]  # each with its slot
    words: list[SpokenWord]
    can_go_on: bool
    is_decoy: bool
    area: Place | None = None  # where it was said

    @property
    def intent(self) -> Intent:
        return self.block.intent

    @functools.cached_property
    def text(self) -> str:
        return written(self.words)

    @functools.cached_property
    def meaning(self) -> str:
        return meaning_of(self.intent.name, self.slots)

    @property
    def key(self) -> str:
        """Tells apart what a correction tells apart: each meaning, typed and recorded."""
        return f"{self.meaning} {'recorded' if self.is_recorded else 'typed'}"

    @property
    def has_opener(self) -> bool:
        """Whether it begins with a filler."""
        return self.words[0].filler_nats > 0

    @property
    def typed_words(self) -> list[SpokenWord]:
        return [word for word in self.words if word.recording is None]

    @property
    def is_recorded(self) -> bool:
        """As a whole, not just a list value in it."""
        return any(word.recording is one for word in self.words for one in self.block.sentences)

    @property
    def targets(self) -> list[Entity]:
        """The entities of Home Assistant that it may act on."""
        slots, block = self.slots, self.block
        if not self.intent.name.startswith(BUILT_IN):
            named = (block.scope.home.named(value) for value in slots.values())
            return [entity for entities in named for entity in entities]
        picks = slots.keys() & {"name", "area", "floor", "domain", "device_class"}
        found = block.scope.home.matching(slots) if picks else []
        found = [entity for entity in found if block.conditions.allow(entity.context)] or found
        if self.is_by_name and self.area:  # of several with one name, the one that is here
            return [entity for entity in found if entity.area == self.area.id] or found
        return found

    @property
    def is_by_name(self) -> bool:
        """Whether it is a built-in intent for an entity that is known."""
        is_built_in = self.intent.name.startswith(BUILT_IN)
        return (
            is_built_in
            and "name" in self.slots
            and bool(self.block.scope.home.named(self.slots["name"]))
        )

    @property
    def has_shared_name(self) -> bool:
        """Whether its ``name`` slot names several entities, of any kind and in any area."""
        return len(self.block.scope.home.named(self.slots.get("name", ""))) > 1

    def placed(self, area: str | None) -> "Command | None":
        """As said in ``area``. None if it needs an area, or another one."""
        conditions, place = self.block.conditions, self.block.scope.home.area(area)
        context = ({"area": place.names[0] if place else area} if area else {}) | self.context
        if conditions.required.keys() - context.keys() or not conditions.allow(context):
            return None
        filled = {s: context[key] for s, key in conditions.slots.items() if self.slots[s] is None}
        return dataclasses.replace(self, slots=self.slots | filled, context=context, area=place)


def written(words: list[SpokenWord]) -> str:
    return joined(word.text for word in words)


def joined(words: Iterable[str]) -> str:
    return " ".join(words).replace(f" {SUFFIX_S}", SUFFIX_S)


def meaning_of(intent: str, slots: dict[str, Any]) -> str:
    """Equal for commands that do the same."""
    return json.dumps([intent, slots], sort_keys=True)


def describe_command(intent: str, slots: dict[str, Any]) -> str:
    return " ".join(
        [intent, *(f"{k}={json.dumps(v, ensure_ascii=False)}" for k, v in slots.items())]
    )
