"""Adds Home Assistant's stock English, and fills the lists ``name``, ``area`` and ``floor``."""

import dataclasses
import functools
from collections.abc import Iterator
from typing import Any

from uvplugin.errors import ErrorCollector
from uvplugin.grammar.home import Home, name_key
from uvplugin.grammar.intents import IntentSet, ListValue
from uvplugin.grammar.lists import read_literal
from uvplugin.lexicon.lexicon import Lexicon
from uvplugin.yaml_schema.node import Node, data_node

HOME_SOURCE = "Home Assistant"
STOCK_SOURCE = "home-assistant-intents"

Row = tuple[str, str, dict[str, Any]]  # what is said, the slot's value, its context


def add_home_lists(intent_set: IntentSet, errors: ErrorCollector) -> None:
    home, lexicon = intent_set.scope.home, Lexicon(intent_set.pronunciations, errors)
    tables = {"name": list(_entities(home))}
    for slot, places in (("area", home.areas), ("floor", home.floors)):
        tables[slot] = [(name, place.names[0], {}) for place in places for name in place.names]
    for name, rows in tables.items():
        if not isinstance(values := intent_set.scope.lists.setdefault(name, []), list):
            continue
        # The user's "kitchen" and Home Assistant's "Kitchen" must not compete.
        known = {name_key(said): (out, context) for said, out, context in rows}
        for at, value in enumerate(values):
            if isinstance(value.out, str) and (same := known.get(name_key(value.out))):
                out, context = same
                values[at] = dataclasses.replace(value, out=out, context=context | value.context)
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


@functools.cache
def stock_english(with_sentences: bool) -> Node | None:
    """Loads the stock file, if it is installed. Custom sentences may use its rules and lists."""
    try:
        import home_assistant_intents
    except ImportError:
        return None
    document = home_assistant_intents.get_intents("en") or {}
    keys = ["lists", "expansion_rules", "skip_words", "responses", *["intents"] * with_sentences]
    return data_node(STOCK_SOURCE, {key: document[key] for key in keys})
