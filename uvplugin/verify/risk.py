"""What a false accept of a command would cost, and whether to ask before acting."""

import re
from typing import NamedTuple

from uvplugin.grammar.compiler import Command
from uvplugin.grammar.intents import RISKS, Risk

_QUESTION_WORDS = {"is", "are", "was", "were", "did", "which", "what", "what's", "how"}
_ENTRANCES = {"door", "doors", "garage", "garages", "gate", "gates", "lock", "locks"}
_GUARDS = {"lock", "locks", "deadbolt", "security", "burglar", "intruder"}


class Stakes(NamedTuple):
    risk: Risk
    confirm: bool


def stakes(command: Command) -> Stakes:
    """The highest risk that the user gave the intent or its values, or else a guess."""
    intent = command.intent
    risk: Risk
    if given := [risk for risk in (intent.risk, *command.value_risks) if risk]:
        risk = max(given, key=RISKS.index)
    elif intent.urgent:
        risk = "low"
    else:
        risk = "high" if _lets_someone_in(command) else "normal"
    return Stakes(risk, risk == "high" if intent.confirm is None else intent.confirm)


def _lets_someone_in(command: Command) -> bool:
    if command.words[0].text in _QUESTION_WORDS and not command.is_recorded:
        return False
    described = " ".join([command.intent.name, command.text, *map(str, command.slots.values())])
    if command.is_recorded:  # its words are unknown, so it may mean any that its intent has
        described = " ".join([described, *command.intent.typed])
    words = {word.lower() for word in re.findall("[A-Z]+(?![a-z])|[A-Za-z][a-z]*", described)}
    return bool(
        words & {"unlock", "unlocked", "unlatch", "unbolt", "disarm", "disarmed"}
        or (words & {"open", "raise", "release"} and words & _ENTRANCES)
        or (words & {"off", "disable", "deactivate"} and words & _GUARDS)
    )
