"""Commands that sound alike: each is searched for in the confusions that its phones usually get."""

import itertools
import operator
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from uvplugin.acoustic.imagined import Confusions
from uvplugin.acoustic.phones import PHONES
from uvplugin.grammar.command import Command
from uvplugin.grammar.grammar import Grammar
from uvplugin.grammar.lexicon import Lexicon
from uvplugin.grammar.spoken import Phrase
from uvplugin.ranking import N_RANKS, with_marks
from uvplugin.search.viterbi import search
from uvplugin.verify.budget import BRIEF_PHONES

# In a brief command, errors come together: one bad vowel spoils the consonants beside it.
FURTHEST_NATS, FURTHEST_BRIEF_NATS = 8.0, 13.0
MAX_TOKENS = 100


class Alike(NamedTuple):
    nats: float  # how far apart they are; 0 if they sound the same
    said: Command
    heard: Command

    @property
    def words(self) -> tuple[str, str]:
        """Those that differ."""
        return _differing(*([word.text for word in c.words] for c in (self.said, self.heard)))

    @property
    def phones(self) -> tuple[str, str]:
        """Those that differ."""
        return _differing(
            *([PHONES[p] for word in c.words for p in word.phones] for c in (self.said, self.heard))
        )


def alike(
    sentences: Iterable[Phrase], grammar: Grammar, lexicon: Lexicon, confusions: Confusions
) -> list[Alike]:
    """The closest first, and each pair of words once."""
    found: dict[frozenset[str], Alike] = {}
    for words in dict.fromkeys(sentences):
        phones = [phone for word in words for phone in lexicon.pronunciations(word)[0]]
        loglik = with_marks(grammar, confusions.usual_scores(phones))
        beam = FURTHEST_BRIEF_NATS if len(phones) <= BRIEF_PHONES else FURTHEST_NATS
        paths = search(grammar.graph, loglik, N_RANKS, beam, MAX_TOKENS).paths
        if len(paths) < 2:
            continue
        readings = [(path, c) for path in paths if not (c := grammar.command(path)).is_decoy]
        own = [(path, c) for path, c in readings if words == tuple(w.text for w in c.words)]
        for own_path, said in own[:1] or readings[:1]:
            for path, heard in readings:
                pair = Alike(max(own_path.score - path.score, 0), said, heard)
                if said.meaning != heard.meaning and any(key := frozenset(pair.words)):
                    found[key] = min(found.get(key, pair), pair, key=lambda one: one.nats)
    return sorted(found.values(), key=lambda pair: pair.nats)


def _differing(one: Sequence[str], other: Sequence[str]) -> tuple[str, str]:
    for _ in range(2):
        n_same = len(list(itertools.takewhile(bool, map(operator.eq, one, other))))
        one, other = one[n_same:][::-1], other[n_same:][::-1]
    return " ".join(one), " ".join(other)
