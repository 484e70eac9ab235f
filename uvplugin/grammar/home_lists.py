"""The lists ``name``, ``area`` and ``floor``, filled from Home Assistant beside the user's own."""

import dataclasses
from collections.abc import Iterator
from typing import Any

from uvplugin.errors import ErrorCollector
from uvplugin.grammar.home import Home, Place, name_key
from uvplugin.grammar.intents import IntentSet, ListValue
from uvplugin.grammar.lists import read_literal
from uvplugin.lexicon.lexicon import Lexicon
from uvplugin.yaml_schema.node import data_node

HOME_SOURCE = "Home Assistant"

Row = tuple[str, str, dict[str, Any]]  # what is said, the slot's value, its context


def add_home_lists(intent_set: IntentSet, errors: ErrorCollector) -> None:
    home, lexicon = intent_set.scope.home, Lexicon(intent_set.pronunciations, errors)
    tables = {"name": _entities(home), "area": _places(home.areas), "floor": _places(home.floors)}
    for name, table in tables.items():
        if not isinstance(values := intent_set.scope.lists.setdefault(name, []), list):
            continue
        rows = list(table)
        # The user's "kitchen" and Home Assistant's "Kitchen" must not compete.
        known = {name_key(said): (out, context) for said, out, context in rows}
        for at, value in enumerate(values):
            if isinstance(value.out, str) and (same := known.get(name_key(value.out))):
                values[at] = dataclasses.replace(
                    value, out=same[0], context=same[1] | value.context
                )
        for said, out, context in rows:
            if lexicon.can_say(said):
                template = read_literal(data_node(HOME_SOURCE, said))
                values.append(ListValue(template, out, context=context))
            else:
                cure = "give it an alias in Latin letters, or an entry in 'pronunciations'"
                intent_set.notes.append(f"{HOME_SOURCE}: cannot say the {name} {said!r}; {cure}")


def _entities(home: Home) -> Iterator[Row]:
    """Names that single out one entity all have the same value, so that they never compete."""
    spellings: dict[str, str] = {}
    for entity in home.entities:
        own = [name for name in entity.names if len(home.named(name)) == 1]
        for name in entity.names:
            out = own[0] if name in own else spellings.setdefault(name_key(name), name)
            yield name, out, entity.context


def _places(places: tuple[Place, ...]) -> Iterator[Row]:
    return ((name, place.names[0], {}) for place in places for name in place.names)
