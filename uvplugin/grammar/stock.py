"""Home Assistant's stock English, from the package home-assistant-intents."""

import functools

from uvplugin.yaml_schema.node import Node, data_node

STOCK_SOURCE = "home-assistant-intents"


@functools.cache
def stock_english(with_sentences: bool) -> Node | None:
    """None if the package is not installed. Custom sentences may use its rules and lists."""
    try:
        import home_assistant_intents
    except ImportError:
        return None
    document = home_assistant_intents.get_intents("en") or {}
    keys = ["lists", "expansion_rules", "skip_words", "responses", *["intents"] * with_sentences]
    return data_node(STOCK_SOURCE, {key: document[key] for key in keys})
