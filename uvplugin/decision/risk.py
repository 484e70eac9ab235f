"""Rates what a false accept of a command would cost, and whether to ask before acting."""

import functools
import itertools
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from uvplugin.decision import hazards
from uvplugin.decision.danger import is_dangerous
from uvplugin.decision.hazards import DANGERS, all_words, words_of
from uvplugin.grammar.command import BUILT_IN, Command, SpokenWord, written
from uvplugin.grammar.home import Entity, name_key
from uvplugin.grammar.intents import RISKS, Risk, Scope

_PLACE_SLOTS = {"area", "room", "floor", "place", "location", "zone"}  # and lists
_DEVICE_SLOTS = {"name", "device", "entity"}
_ROOMS = {
    *("kitchen", "bedroom", "bathroom", "room", "hall", "hallway", "lounge", "office", "study"),
    *("porch", "patio", "garden", "balcony", "conservatory", "cellar", "basement", "attic"),
    *("landing", "utility", "floor", "upstairs", "downstairs"),
}
# What may stand beside the whole name of a device.
_BEFORE_NAME = hazards.DETERMINERS | hazards.VERBS
_AFTER_NAME = hazards.PREPOSITIONS | hazards.ADVERBS


class Stakes(NamedTuple):
    risk: Risk
    confirm: bool


@functools.lru_cache(maxsize=8)  # a command is decided again with each new fact
def stakes(command: Command) -> Stakes:
    """The highest risk among the entities that it may act on."""
    targets: list[Entity | None] = [*command.targets]
    risk = max((_risk(command, target) for target in targets or [None]), key=RISKS.index)
    confirm = command.intent.confirm
    return Stakes(risk, risk == "high" if confirm is None else confirm)


def _risk(command: Command, target: Entity | None) -> Risk:
    """Returns the highest risk that the user gave, or else a guess.

    A dangerous command is lowered only by a risk that is given to its intent or its device.
    """
    scope, intent = command.block.scope, command.intent
    found = _given(scope, command.slots.values())
    if target:  # a room's low risk says nothing about the lock in it
        found = [risk for risk in found if risk == "high"]
        found += _given(scope, [target.id, *target.names])
    found += (risk for _, risk in command.value_risks)
    found += (risk for _, risk in _phrases(command) if risk == "high")
    if intent.risk or "high" in found:
        return max([*found, intent.risk or "low"], key=RISKS.index)
    if intent.call or not is_dangerous(command, target):
        return max(found, key=RISKS.index, default="low" if intent.urgent else "normal")
    own = list(_of_device(command, target))
    return max(own + found, key=RISKS.index) if own else "high"


def _given(scope: Scope, names: Iterable[object]) -> list[Risk]:
    return [scope.risks[key] for key in map(name_key, names) if key in scope.risks]


def _phrases(command: Command) -> Iterator[tuple[slice, Risk]]:
    """Yields each span of the command's words that ``risks`` names, with its risk."""
    words, scope = _words(command), command.block.scope
    for start, end in itertools.combinations(range(len(words) + 1) if scope.risks else [], 2):
        for risk in _given(scope, [written(words[start:end])]):
            yield slice(start, end), risk


def _of_device(command: Command, target: Entity | None) -> Iterator[Risk]:
    """The risks that are given to the very thing that it acts on."""
    scope, words = command.block.scope, _words(command)
    is_targeted = command.intent.name.startswith(BUILT_IN)
    for slot, value in command.slots.items():
        own = [risk for name, risk in command.value_risks if name == slot]
        if _is_place(scope, value, slot):
            continue
        if _is_device(command, slot):
            yield from own + _given(scope, [value])
            is_targeted |= target in scope.home.named(value)
        elif DANGERS.intersection(words_of(slot)):  # "cat", in a list of doors
            yield from own
    for span, risk in _phrases(command):
        slots = {word.slot for word in words[span]}
        is_place = _is_place(scope, written(words[span]), None if len(slots) > 1 else slots.pop())
        if not is_place and _is_alone(words, span) and _is_whole(words, span):
            yield risk
    if target and (is_targeted or hazards.is_dangerous(target)):
        names = (name for name in target.names if not _is_place(scope, name))
        yield from _given(scope, [target.id, *names])


def _is_place(scope: Scope, name: object, slot: str | None = None) -> bool:
    key, home = name_key(name), scope.home
    if _is_place_slot(slot) or _ROOMS.intersection(words_of(name)[-1:]):
        return True
    lists = (scope.lists[one] for one in scope.lists if _is_place_slot(one))
    listed = (value.out for values in lists if isinstance(values, list) for value in values)
    called = (one for place in home.areas + home.floors for one in (place.id, *place.names))
    return key in map(name_key, itertools.chain(listed, called))


def _is_place_slot(slot: str | None) -> bool:
    return any(word.removesuffix("s") in _PLACE_SLOTS for word in words_of(slot or ""))


def _is_device(command: Command, slot: str) -> bool:
    """Whether its value is what the command acts on, and not a part of that one's name."""
    words, nouns = _words(command), DANGERS.intersection(words_of(command.slots[slot]))
    if not (inside := [at for at, word in enumerate(words) if word.slot == slot]):
        return slot in _DEVICE_SLOTS or bool(nouns and nouns >= _dangers(words))
    span = slice(inside[0], inside[-1] + 1)
    if nouns - {"garage"} and not _dangers(words[span]):  # "the {x} door", for "front_door"
        span = slice(span.start, span.stop + 1)
    return _is_alone(words, span) and bool(nouns or _is_whole(words, span))


def _is_alone(words: list[SpokenWord], span: slice) -> bool:
    """Whether no other word names something dangerous."""
    return not _dangers(words[: span.start] + words[span.stop :])


def _is_whole(words: list[SpokenWord], span: slice) -> bool:
    before, after = words[: span.start][-1:], words[span.stop :][:1]
    return all(w.text in _BEFORE_NAME for w in before) and all(w.text in _AFTER_NAME for w in after)


def _dangers(words: list[SpokenWord]) -> set[str]:
    return all_words(word.text for word in words if not _is_place_slot(word.slot)) & DANGERS


def _words(command: Command) -> list[SpokenWord]:
    return [word for word in command.words if not word.is_skipped]
