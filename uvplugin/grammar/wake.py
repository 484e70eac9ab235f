"""Reads a wake phrase, typed or recorded, from config.yaml or from ``Settings``."""

from collections.abc import Mapping

from uvplugin.errors import ErrorCollector
from uvplugin.grammar.intents import Recording, Template
from uvplugin.grammar.recordings import read_recording
from uvplugin.grammar.schema import TAKES, TEMPLATE
from uvplugin.settings import WakePhrase
from uvplugin.yaml_schema.node import Node, data_node
from uvplugin.yaml_schema.schema import TEXT, Fields, Schema, record, scalar_or

RECORDED_NAME = "wake phrase"


def _recorded(fields: Fields) -> Recording | None:
    errors, name = ErrorCollector(), fields.get("text", RECORDED_NAME)
    recording = read_recording(fields["recordings"] or [], name, (), errors)
    errors.raise_if_any()
    return recording


_RECORDED = record({"recordings": TAKES, "text": TEXT}, required=["recordings"])
_PHRASE = scalar_or(TEMPLATE, _RECORDED.then(_recorded))
# In config.yaml a phrase is checked, and kept as it was written.
WAKE_PHRASE = Schema(lambda node, errors: _PHRASE.read(node, errors) and node, _PHRASE.json_schema)


def read_wake_phrase(phrase: WakePhrase, errors: ErrorCollector) -> Template | Recording | None:
    node = phrase if isinstance(phrase, Node) else data_node("wake", _plain(phrase))
    return _PHRASE.read(node, errors)


def _plain(phrase: str | Mapping[str, object]) -> object:
    """Paths become text."""
    if isinstance(phrase, str):
        return phrase
    return {
        key: list(map(str, value)) if isinstance(value, list | tuple) else str(value)
        for key, value in phrase.items()
    }
