"""Finds commands that sound alike, by decoding each from its phones' usual confusions."""

import itertools
import operator
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from uvplugin.acoustic.confusions import Confusions
from uvplugin.acoustic.phones import PHONES
from uvplugin.decode.nbest import N_RANKS, graph_scores
from uvplugin.grammar.command import Command
from uvplugin.grammar.form import BRIEF_PHONES
from uvplugin.grammar.grammar import Grammar
from uvplugin.lexicon.lexicon import Lexicon
from uvplugin.lexicon.normalize import Wording
from uvplugin.search.viterbi import BestPath, search

# In a brief command, errors come together: one bad vowel spoils the consonants beside it.
FURTHEST_NATS, FURTHEST_BRIEF_NATS = 8.0, 13.0
SAME_NATS = 0.01
ALIKE_TOKENS = 100


class Alike(NamedTuple):
    nats: float  # how far apart they are; 0 if they sound the same
    said: Command
    heard: Command

    @property
    def phones(self) -> tuple[str, str]:
        """The phones in which the two commands differ."""
        return _differing(_phone_names(self.said), _phone_names(self.heard))


def alike(
    sentences: Iterable[Wording], grammar: Grammar, lexicon: Lexicon, confusions: Confusions
) -> list[Alike]:
    """Returns the closest pairs first, and each pair of words once."""
    found: dict[frozenset[str], Alike] = {}
    for words in sentences:
        phones = lexicon.phones(words)
        loglik = graph_scores(grammar, confusions.usual_scores(phones))
        beam = FURTHEST_BRIEF_NATS if len(phones) <= BRIEF_PHONES else FURTHEST_NATS
        paths = search(grammar.graph, loglik, N_RANKS, beam, ALIKE_TOKENS).paths
        spelt = [_words(grammar, path) for path in paths]
        own = spelt.index(words) if words in spelt else 0
        for path, other in zip(paths, spelt, strict=True):
            key = frozenset(_differing(spelt[own], other))
            nats = max(paths[own].score - path.score, 0)
            is_same = "".join(spelt[own]) == "".join(other)  # "tv" is "t v"
            if is_same or (key in found and found[key].nats <= nats + SAME_NATS):
                continue
            said, heard = grammar.command(paths[own]), grammar.command(path)
            if said.meaning != heard.meaning and not (said.is_decoy or heard.is_decoy):
                found[key] = Alike(nats, said, heard)
    return sorted(found.values(), key=lambda pair: pair.nats)


def _phone_names(command: Command) -> list[str]:
    return [PHONES[phone] for word in command.words for phone in word.phones]


def _words(grammar: Grammar, path: BestPath) -> Wording:
    return tuple(word for at, _ in path.labels if isinstance(word := grammar.labels[at], str))


def _differing(one: Sequence[str], other: Sequence[str]) -> tuple[str, str]:
    for _ in range(2):
        n_same = len(list(itertools.takewhile(bool, map(operator.eq, one, other))))
        one, other = one[n_same:][::-1], other[n_same:][::-1]
    return " ".join(one), " ".join(other)
