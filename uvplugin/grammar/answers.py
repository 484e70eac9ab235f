"""Builds the small intent set that is listened for while a question is open."""

from collections.abc import Mapping, Sequence

from uvplugin.grammar.intents import NO, YES, Block, Intent, IntentSet, Scope
from uvplugin.grammar.lists import read_literal, read_template
from uvplugin.lexicon.lexicon import Lexicon
from uvplugin.yaml_schema.node import data_node

ANSWERS_SOURCE = "the built-in answers"
TEMPLATES = {
    YES: [
        "yes [yes|please|do it|I do|it is]",
        "yeah",
        "go ahead",
        "do it",
        "confirm",
        "that's right",
    ],
    NO: ["no [no|thanks|thank you|it isn't|it's not]", "nope", "cancel", "stop", "never mind"],
}
# Said in fear or resignation too, so they stop no call for help.
UNCLEAR_NO = frozenset({"no no", "stop", "never mind"})


def answers(intent_set: IntentSet, more: Mapping[str, Sequence[str]] | None = None) -> IntentSet:
    """Returns the built-in and the user's yes and no, with ``more`` intents of plain texts."""
    lexicon, blocks = Lexicon(intent_set.pronunciations), list(intent_set.answers)
    for name, texts in TEMPLATES.items():
        templates = [read_template(data_node(ANSWERS_SOURCE, text)) for text in texts]
        # As stock sentences they yield to others with their words: "Start or stop?"
        blocks.append(Block(Intent(name), [*templates], {}, Scope(), is_stock=True))
    blocks += literal_blocks(more or {}, lexicon)
    return IntentSet(blocks=blocks, pronunciations=intent_set.pronunciations)


def literal_blocks(texts: Mapping[str, Sequence[str]], lexicon: Lexicon) -> list[Block]:
    """Makes an intent for each name, from those of its texts that can be said."""
    blocks = []
    for name, given in texts.items():
        nodes = [data_node(ANSWERS_SOURCE, text) for text in given if lexicon.can_say(text)]
        if literals := list(map(read_literal, nodes)):
            blocks.append(Block(Intent(name, risk="normal"), [*literals], {}, Scope()))
    return blocks
