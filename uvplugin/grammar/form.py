"""Classes a command by its length, on which its odds of a false accept depend."""

from typing import Literal

from uvplugin.grammar.command import Command
from uvplugin.lexicon.lexicon import Lexicon

Form = Literal["terse", "brief", "long", "recorded"]

BRIEF_PHONES = 5
TERSE_PHONES = (
    3  # calls this short are a class apart, so that "fire" raises no threshold for "help"
)


def n_phones(command: Command) -> int:
    """Fillers apart, which other talk is full of."""
    return sum(len(word.phones) for word in command.words if not word.filler_nats)


def form_of(command: Command) -> Form:
    if any(word.recording for word in command.words):
        return "recorded"
    if command.intent.call and len(command.words) == 1:  # as the dictionary has it, however clipped
        return "terse" if len(Lexicon({}).phones([command.text])) <= TERSE_PHONES else "brief"
    return "brief" if n_phones(command) <= BRIEF_PHONES else "long"
