"""Shows what a typed sentence would do if it were said clearly."""

import itertools
from collections.abc import Sequence

from uvplugin.acoustic.scores import AcousticScores
from uvplugin.acoustic.synthetic import ideal_phone_scores
from uvplugin.decision.policy import placed
from uvplugin.decision.recognition import Recognition
from uvplugin.engine import Engine
from uvplugin.lexicon.lexicon import Lexicon
from uvplugin.yaml_schema.node import data_node

MAX_WORDS, MAX_READINGS = 100, 32
EXACT_NATS = 5.0  # more than a variant costs, and less than a phone


def as_if_said(engine: Engine, text: str, area: str | None) -> Recognition:
    """Read in a way that is a command, or else in the usual way. May raise InputError."""
    lexicon, source = Lexicon(engine.intent_set.pronunciations), data_node("the sentence", text)
    if len(tokens := text.split()) > MAX_WORDS:
        raise source.error(f"expected at most {MAX_WORDS} words")
    ways = itertools.product(*(lexicon.spoken_forms(token, source) for token in tokens))
    recognitions = (
        recognize_words(engine, lexicon, sum(way, ()))
        for way in itertools.islice(ways, MAX_READINGS)
    )
    usual = next(recognitions)
    return placed(next(filter(is_exact, itertools.chain([usual], recognitions)), usual), area)


def is_exact(recognition: Recognition) -> bool:
    """Whether every clear sound is one of the first candidate's."""
    details = recognition.hypothesis and recognition.hypothesis.details
    return bool(details and details.measures.pooled > -EXACT_NATS)


def recognize_words(engine: Engine, lexicon: Lexicon, words: Sequence[str]) -> Recognition:
    # A lone "a" among other letters is their neighbour in an abbreviation, not the article.
    is_letter = [len(word) == 1 for word in words]
    phones = [
        phone
        for at, word in enumerate(words)
        for phone in lexicon.pronunciations(word)[
            -(word == "a" and sum(is_letter[at : at + 2]) > 1)
        ]
    ]
    return engine.recognize(AcousticScores(ideal_phone_scores(phones)))
