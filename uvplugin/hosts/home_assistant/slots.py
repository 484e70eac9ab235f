"""Converts a command into the slots and the reply that Home Assistant's handlers expect."""

from typing import Any

from uvplugin.grammar.command import Command
from uvplugin.grammar.intents import IntentSet
from uvplugin.hosts.message import Message

_SPOKEN_NAME = "{% set slots = dict(slots, name=state.name if state else slots.name) %}"


def message_slots(message: Message) -> dict[str, Any]:
    """A call's details are slots too, so that its script can tell of them."""
    command = message.command
    return message.call_fields | (intent_slots(command) if command else message.result.slots)


def intent_slots(command: Command) -> dict[str, Any]:
    slots = dict(command.slots)
    if entity_id := _entity_id(command):
        slots["name"] = entity_id
    return slots | ({"preferred_area_id": command.area.id} if command.area else {})


def response(command: Command, intent_set: IntentSet) -> str | None:
    """The template of the spoken reply, which Home Assistant renders."""
    template = intent_set.responses.get((command.intent.name, command.block.response))
    return _SPOKEN_NAME + template if template and _entity_id(command) else template or None


def _entity_id(command: Command) -> str | None:
    """Returns an id where the name might lead Home Assistant to another entity, or to none.

    It matches an entity that has a device by a name of its own making, which no API gives.
    """
    if not command.is_by_name or len(targets := command.targets) != 1:
        return None
    return targets[0].id if command.has_shared_name or targets[0].has_device else None
