"""What a typed sentence would do, if it were said clearly."""

import itertools
from collections.abc import Sequence

from uvplugin.acoustic.endpointer import Utterance
from uvplugin.acoustic.imagined import clear_scores
from uvplugin.acoustic.sound import Sound
from uvplugin.engine import Engine
from uvplugin.grammar.lexicon import Lexicon
from uvplugin.verdict import Verdict
from uvplugin.yamlnode import data_node

MAX_WORDS, MAX_READINGS = 100, 32
EXACT_NATS = 5.0  # more than a variant costs, and less than a phone


def as_if_said(engine: Engine, text: str, area: str | None) -> Verdict:
    """Read in a way that is a command, or else in the usual way. May raise InputError."""
    lexicon, source = Lexicon(engine.vocabulary.pronunciations), data_node("the sentence", text)
    if len(tokens := text.split()) > MAX_WORDS:
        raise source.error(f"expected at most {MAX_WORDS} words")
    ways = itertools.product(*(lexicon.spoken_forms(token, source) for token in tokens))
    verdicts = (
        judge_words(engine, lexicon, sum(way, ())) for way in itertools.islice(ways, MAX_READINGS)
    )
    usual = next(verdicts)
    return next(filter(is_exact, itertools.chain([usual], verdicts)), usual).placed(area)


def is_exact(verdict: Verdict) -> bool:
    """Whether every clear sound is one of the first candidate's."""
    grounds = verdict.belief and verdict.belief.grounds
    return bool(grounds and grounds.measures.pooled > -EXACT_NATS)


def judge_words(engine: Engine, lexicon: Lexicon, words: Sequence[str]) -> Verdict:
    # A lone "a" among other letters is their neighbour in an abbreviation, not the article.
    is_letter = [len(word) == 1 for word in words]
    phones = [
        phone
        for at, word in enumerate(words)
        for phone in lexicon.pronunciations(word)[
            -(word == "a" and sum(is_letter[at : at + 2]) > 1)
        ]
    ]
    return engine.judge(Sound(clear_scores(phones)), Utterance(0, 0))
