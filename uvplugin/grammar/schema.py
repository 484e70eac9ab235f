"""Defines what an intents file may hold."""

from uvplugin.grammar.intents import RISKS
from uvplugin.grammar.lists import FRACTIONS, read_literal, read_range, read_template
from uvplugin.yaml_schema.node import Node
from uvplugin.yaml_schema.schema import (
    ANYTHING,
    FLAG,
    NUMBER,
    TEXT,
    choice,
    leaf,
    list_of,
    map_of,
    record,
    scalar_or,
)


def _written(node: Node) -> Node:
    node.text()
    return node


WRITTEN = leaf(_written)  # text, kept with its place
TAKES = list_of(WRITTEN, "an audio file, or a folder of them").about(
    "Three to five takes of one phrase: files or a folder, relative to this file"
)
TEMPLATE = leaf(read_template)

_RISK = choice(RISKS).about("How much a false accept would cost")
_VALUES = map_of(ANYTHING)
_UNUSED = ANYTHING.about("Home Assistant's own; it does not change what is heard")

_LIST_VALUE = record(
    {
        "in": WRITTEN.about("What is said: a template without lists"),
        "recordings": TAKES,
        "out": ANYTHING.about("The slot's value"),
        "risk": _RISK,
        "context": _VALUES.about("What requires_context and excludes_context look at"),
        "metadata": _UNUSED,
    }
)
_RANGE = record(
    {
        **dict.fromkeys(("from", "to", "step"), NUMBER),
        "fractions": choice(FRACTIONS),
        "multiplier": NUMBER.about("The slot's value is the number times this"),
        **dict.fromkeys(("type", "digits", "words", "words_language"), _UNUSED),
    },
    required=("from", "to"),
)
_LIST = record(
    {
        "values": list_of(scalar_or(WRITTEN, _LIST_VALUE), "at least one value"),
        "range": _RANGE.then(read_range),
        "wildcard": FLAG.about("Any text, which cannot be heard"),
    },
    kept=("values", "range"),
)
_SCOPE = {
    "lists": map_of(_LIST).about("The values that {name} stands for"),
    "expansion_rules": map_of(TEMPLATE).about("The templates that <name> stands for"),
}
_BLOCK = record(
    {
        "sentences": list_of(TEMPLATE).about("Such as: turn (on|off) [the] {name}"),
        "recordings": TAKES,
        "text": TEXT.about("What results call the recorded phrase"),
        "slots": _VALUES.about("Fixed slots"),
        **_SCOPE,
        **dict.fromkeys(("requires_context", "excludes_context"), _VALUES),
        "response": ANYTHING.about("A key under responses"),
        **dict.fromkeys(("metadata", "settings", "required_keywords"), _UNUSED),
        **dict.fromkeys(("inferred_domain", "name_domains"), _UNUSED),
    },
    kept=("recordings",),
)
_INTENT = record(
    {
        "data": list_of(_BLOCK, "at least one entry with 'sentences' under 'data'"),
        "risk": _RISK,
        "confirm": FLAG.about("Always ask first; the default when the risk is high"),
        "urgent": FLAG.about("Heard in every context, without a wake phrase, and inside talk"),
        "call": FLAG.about("A call for help, which must reach a person; it is urgent too"),
        "group": TEXT.about("For switching it on and off"),
        "question": TEXT.about("How it asks"),
    },
    kept=("data",),
)
INTENTS_FILE = record(
    {
        "language": WRITTEN.about("Typed sentences must be English: en"),
        "intents": map_of(_INTENT).about("The commands, by name"),
        **_SCOPE,
        "skip_words": list_of(leaf(read_literal)).about("Words that may be said anywhere"),
        "pronunciations": map_of(list_of(WRITTEN, "a respelling, or phones between slashes")).about(
            "For a word: a respelling, or phones between slashes"
        ),
        "groups": map_of(FLAG).about("Whether each group is on at the start"),
        "risks": map_of(_RISK).about("By slot value, entity name or entity id"),
        "responses": record({"intents": map_of(_VALUES), "errors": _UNUSED}),
        "settings": _UNUSED,
    }
)
