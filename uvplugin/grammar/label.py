"""Defines the label of a corrected clip, and finds the commands that it stands for."""

from collections.abc import Iterable
from typing import Any, NamedTuple

from uvplugin.grammar.command import Command
from uvplugin.grammar.home import name_key


class Label(NamedTuple):
    intent: str | None  # None: it was no command
    slots: dict[str, Any]
    area: str | None = None  # where it was said, if that is known

    def meanings(self, commands: Iterable[Command]) -> set[str]:
        """Of those among ``commands`` that it names, whether or not they have been placed.

        A slot that the context fills may be left out, unless that names one of the others.
        """
        own = [command for command in commands if command.intent.name == self.intent]
        named = {one.meaning for one in own if self._names(one, may_omit=False)}
        return named or {one.meaning for one in own if self._names(one, may_omit=True)}

    def _names(self, command: Command, may_omit: bool) -> bool:
        block, spoken = command.block, {word.slot for word in command.words}
        filled = {slot for slot in block.conditions.slots if block.slots[slot] is None} - spoken
        slots = (command.placed(self.area) or command).slots
        if slots.keys() - self.slots.keys() - (filled if may_omit else set()):
            return False

        def agrees(slot: str, given: Any) -> bool:
            if slot in filled and None in (given, slots[slot]):
                return True
            wanted = self.area if given is None and slots[slot] is not None else given
            return bool(slots[slot] == wanted or name_key(slots[slot]) == name_key(wanted))

        return all(slot in slots and agrees(slot, given) for slot, given in self.slots.items())
