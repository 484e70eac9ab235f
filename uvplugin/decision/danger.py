"""Guesses whether a command lets someone in or turns on an oven, where the user has not said."""

import itertools

from uvplugin.decision import hazards
from uvplugin.decision.hazards import ENTRANCES, Hazard, WordSequence, all_words, words_of
from uvplugin.grammar.command import Command, written
from uvplugin.grammar.home import Entity

# Home Assistant opens with HassTurnOn and unlocks with HassTurnOff, whatever words were said.
_ON, _OFF, _MOVE, _TOGGLE = "HassTurnOn", "HassTurnOff", "HassSetPosition", "HassToggle"
_HEAT, _REPORT = "HassClimateSetTemperature", "HassGetState"
_SWITCHES = ("switch", "input_boolean", "button", "input_button", "script", "scene", "automation")


def is_dangerous(command: Command, target: Entity | None) -> bool:
    if command.intent.name == _REPORT:
        return False
    return _opens(command, target) or _lets_someone_in(command, target) or _heats(command, target)


def _opens(command: Command, target: Entity | None) -> bool:
    """Judges by what a built-in intent of Home Assistant does to its target."""
    if (intent := command.intent.name) not in {_ON, _OFF, _MOVE, _TOGGLE}:
        return False
    facts = command.context | command.slots | (target.context if target else {})
    domains, classes = (all_words([facts.get(key) or ""]) for key in ("domain", "device_class"))
    names = target.names if target else [facts.get("name") or ""]
    is_entrance = hazards.ENTRANCE_DEVICE.is_called(names)
    if "lock" in domains:
        return intent != _ON
    if "cover" in domains or classes & ENTRANCES:
        return intent != _OFF and (bool(classes & ENTRANCES) or (is_entrance and not classes))
    if not domains and not classes and not all_words(names):  # all in a room, locks included
        return True
    return is_entrance and (not domains or facts["domain"] in _SWITCHES)


def _lets_someone_in(command: Command, target: Entity | None) -> bool:
    said = _said(command)
    if hazards.QUESTIONS.intersection(said[:1]) and not command.is_recorded:
        return False
    words = all_words([command.text, *_descriptions(command)])
    if words & hazards.UNLOCKING or (words & hazards.DISABLING and words & hazards.GUARDS):
        return True
    if target and hazards.is_covering(target):
        said = _said(command, target, "blind")
    return bool(words & hazards.OPENING) and _is_about(hazards.ENTRANCE, command, said)


def _heats(command: Command, target: Entity | None) -> bool:
    intent, said = command.intent.name, _said(command)
    switching = {_ON, _TOGGLE, _HEAT} if target and target.domain == "climate" else {_ON, _TOGGLE}
    if target and intent in switching and hazards.is_oven(target):
        return True
    if hazards.MENTION_WORDS.intersection(said[:1]) and not command.is_recorded:
        return False
    if _stops(command, said):
        return False
    words = all_words(_descriptions(command)).union(said)
    has_number = any(type(value) in (int, float) for value in command.slots.values())
    if not (words & hazards.HEATING or has_number or said[:1] == ("light",)):
        return False
    if target and target.domain in hazards.OVEN.others:
        said = _said(command, target, "light")
    if "preheat" in said and hazards.OVENS.intersection(said):  # "preheat the oven, 180 fan"
        return True
    if target and hazards.is_oven(target):
        said = _said(command, target, "oven")
    return _is_about(hazards.OVEN, command, said)


def _stops(command: Command, said: WordSequence) -> bool:
    """Whether turning off is all that it does."""
    if hazards.STARTING.intersection(said) and (
        "and" in said or said[0] in hazards.STARTING or said[1:2] == ("on",)
    ):
        return False
    name = set(words_of(command.intent.name))
    if name & hazards.STOPPING and not name & hazards.STARTING:
        return True
    return bool(hazards.STOPPING & all_words(command.slots.values()).union(said))


def _is_about(hazard: Hazard, command: Command, said: WordSequence) -> bool:
    """What was said outranks the names of its intent and its values."""
    if hazard.named_in(said):
        return True
    if hazard.others.intersection(said) and not command.is_recorded:
        return False
    return any(hazard.named_in(words_of(text)) for text in _descriptions(command))


def _descriptions(command: Command) -> list[object]:
    """A recording's words are unknown, so it may mean any that its intent has."""
    typed = command.intent.typed if command.is_recorded else []
    return [command.intent.name, *command.slots.values(), *typed]


def _said(command: Command, target: Entity | None = None, kind: str = "") -> WordSequence:
    """Returns the words without skip words, and with ``kind`` for the name of ``target``."""
    home, texts = command.block.scope.home, []
    kept = (word for word in command.words if not word.is_skipped)
    for slot, words in itertools.groupby(kept, lambda word: word.slot):
        is_name = target and slot and target in home.named(command.slots[slot])
        texts.append(kind if is_name else written(list(words)))
    return words_of(" ".join(texts))
