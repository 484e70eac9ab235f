"""Says why a command that was understood cannot be carried out."""

from uvplugin.decision.recognition import Recognition

SWITCHING = {"HassTurnOn", "HassTurnOff", "HassLightSet", "HassSetPosition"}


def refusal_reason(recognition: Recognition, area: str | None) -> str | None:
    """Why no answer could make it a command to carry out."""
    first, *others = recognition.commands
    if recognition.is_rejected:
        return "I can't do that in this room." if area else "I don't know which room you are in."
    if recognition.is_urgent:
        return None
    if recognition.result.reason == "ambiguous":
        return "That has two meanings." if others and others[0].text == first.text else None
    if first.is_by_name and len(first.targets) > 1:
        return "More than one device has that name. Say its room too."
    is_empty = first.block.scope.home.entities and not first.targets
    if (
        is_empty
        and first.intent.name in SWITCHING
        and (first.is_by_name or "name" not in first.slots)
    ):
        return "There is no such device there."  # Home Assistant would read out its exception
    return None
