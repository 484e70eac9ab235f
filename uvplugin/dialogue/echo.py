"""Tells our own and the host's words from a person's call for help."""

import itertools
import re
from collections.abc import Iterable, Sequence

import numpy as np

from uvplugin.decision.costs import SURE
from uvplugin.decision.recognition import Recognition
from uvplugin.dialogue.prompts import CALLED
from uvplugin.engine import Engine
from uvplugin.grammar.answers import literal_blocks
from uvplugin.grammar.intents import IntentSet
from uvplugin.lexicon.lexicon import Lexicon
from uvplugin.lexicon.normalize import UnspeakableError, spoken_forms

PHONES_FOR_EACH_SLIP = 4  # "held" can pass for "help", and "called for help" for "call for help"


def is_echo(
    call: Recognition, texts: Iterable[str], engine: Engine, follows_quiet: bool = False
) -> bool:
    """Whether a call is in one of the ``texts`` that were being spoken, or is our own report.

    One that ``follows_quiet`` can only be the beginning of a clause of theirs. The report is also
    known by its sound, as another room's uvplugin may have spoken it.
    """
    lexicon = Lexicon(engine.intent_set.pronunciations)
    said = lexicon.phones(word.text for word in call.command.typed_words if not word.is_skipped)
    limit = len(said) // PHONES_FOR_EACH_SLIP
    for text in texts if said else ():
        clauses = [lexicon.phones(_words(clause)) for clause in re.split(r"[^\w\s'’]+", text)]  # noqa: RUF001
        phones = [phone for clause in clauses for phone in clause]
        starts = itertools.accumulate(map(len, clauses), initial=0)
        places = (
            (phones[at : at + len(said) + limit] for at in starts) if follows_quiet else [phones]
        )
        if any(_fewest_slips(said, place) <= limit for place in places):
            return True
    if call.result.accepted:
        return False
    own = IntentSet(blocks=literal_blocks({"Own": [CALLED]}, lexicon))
    report = Engine(own, engine.bundle).recognize(*call.evidence[:2]).result
    return report.accepted and report.confidence >= SURE


def _words(text: str) -> list[str]:
    words: list[str] = []
    for token in re.findall(r"[\w'’]+", text):  # noqa: RUF001
        try:
            words += spoken_forms(token)[0]
            words += (w for digit in token if token.isdigit() for w in spoken_forms(digit)[0])
        except UnspeakableError:
            continue
    return words


def _fewest_slips(part: Sequence[int], whole: Sequence[int]) -> int:
    """The edit distance from ``part`` to the closest stretch of ``whole``."""
    steps = np.arange(len(whole) + 1)
    row = np.zeros_like(steps)
    for n_done, phone in enumerate(part, 1):
        row = np.append(n_done, np.minimum(row[1:] + 1, row[:-1] + np.not_equal(whole, phone)))
        row = np.minimum.accumulate(row - steps) + steps
    return int(row.min())
