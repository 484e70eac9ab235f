"""What a false accept of a command would cost, and whether to ask before acting."""

import re
from collections.abc import Iterable
from typing import NamedTuple

from uvplugin.grammar.command import Command
from uvplugin.grammar.home import Entity, name_key
from uvplugin.grammar.intents import RISKS, Risk

_QUESTION_WORDS = {"is", "are", "was", "were", "did", "which", "what", "what's", "how"}
_ENTRANCES = {"door", "doors", "garage", "garages", "gate", "gates", "lock", "locks"}
_GUARDS = {"lock", "locks", "deadbolt", "security", "burglar", "intruder"}

# Home Assistant opens with HassTurnOn and unlocks with HassTurnOff, whatever words were said.
_ON, _OFF, _MOVE, _TOGGLE = "HassTurnOn", "HassTurnOff", "HassSetPosition", "HassToggle"
_REPORTS = {"HassGetState"}
_SWITCHES = {"switch", "input_boolean", "button", "input_button", "script", "scene", "automation"}
_HARMLESS = {"light", "lights", "lamp", "lamps", "fan", "heater", "bell", "chime", "speaker"}


class Stakes(NamedTuple):
    risk: Risk
    confirm: bool


def stakes(command: Command) -> Stakes:
    """The highest risk among the entities that it may act on."""
    targets: list[Entity | None] = [*command.targets]
    risk = max((_risk(command, target) for target in targets or [None]), key=RISKS.index)
    return Stakes(
        risk, risk == "high" if command.intent.confirm is None else command.intent.confirm
    )


def _risk(command: Command, target: Entity | None) -> Risk:
    """The highest that the user gave, or else a guess."""
    risks = command.block.scope.risks

    def given(names: Iterable[object]) -> list[Risk]:
        return [risks[key] for key in map(name_key, names) if key in risks]

    found = given(command.slots.values())
    if target:  # a room's low risk says nothing about the lock in it
        found = [risk for risk in found if risk == "high"] + given([target.id, *target.names])
    if found := [
        *found,
        *filter(None, [command.intent.risk]),
        *(r for _, r in command.value_risks),
    ]:
        return max(found, key=RISKS.index)
    if command.intent.urgent:
        return "low"
    return "high" if _opens(command, target) or _lets_someone_in(command) else "normal"


def _opens(command: Command, target: Entity | None) -> bool:
    """By what a built-in intent of Home Assistant does to its target."""
    if (intent := command.intent.name) not in {_ON, _OFF, _MOVE, _TOGGLE}:
        return False
    facts = command.context | command.slots | (target.context if target else {})
    domains, classes = (_words([facts.get(key) or ""]) for key in ("domain", "device_class"))
    named = _words(target.names if target else [facts.get("name") or ""])
    is_entrance = bool(named & (_ENTRANCES | _GUARDS)) and not named & _HARMLESS
    if "lock" in domains:
        return intent != _ON
    if "cover" in domains or classes & _ENTRANCES:
        return intent != _OFF and (bool(classes & _ENTRANCES) or (is_entrance and not classes))
    if not domains and not classes and not named:  # everything in a room, locks included
        return True
    return is_entrance and (not domains or facts["domain"] in list(_SWITCHES))


def _lets_someone_in(command: Command) -> bool:
    first = next(word for word in command.words if not word.is_skipped)
    if command.intent.name in _REPORTS or (
        first.text in _QUESTION_WORDS and not command.is_recorded
    ):
        return False
    described = [command.intent.name, command.text, *command.slots.values()]
    if command.is_recorded:  # its words are unknown, so it may mean any that its intent has
        described += command.intent.typed
    words = _words(described)
    return bool(
        words & {"unlock", "unlocked", "unlatch", "unbolt", "disarm", "disarmed"}
        or (words & {"open", "raise", "lift", "release"} and words & _ENTRANCES)
        or (words & {"off", "disable", "deactivate"} and words & _GUARDS)
    )


def _words(texts: Iterable[object]) -> set[str]:
    found = re.findall("[A-Z]+(?![a-z])|[A-Za-z][a-z]*", " ".join(map(str, texts)))
    return {word.lower() for word in found}
