"""Learns the phones that are heard in a phrase's takes, and the changes that would reverse it.

To a whole-word model "unlock the door" is nearly "lock the door". So, as for typed commands,
decoys compete with it: see ``uvplugin.grammar.decoys``.
"""

import difflib
import functools
import itertools
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from uvplugin.acoustic.features import Frames
from uvplugin.acoustic.phones import NO_PHONE, PHONES, Pronunciation
from uvplugin.acoustic.scores import PhoneScores
from uvplugin.grammar.decoys import NEGATIONS, OPPOSITES, TEENS_AND_TENS
from uvplugin.grammar.phone_tree import PhoneTree
from uvplugin.lexicon.lexicon import Lexicon
from uvplugin.search.graph import START, Graph, GraphBuilder
from uvplugin.search.viterbi import search

CLEAR_NATS = 2.0  # a decoy is kept if every take is this far from it
WORST_GAP = 200.0
USUAL_GAP = 8.0  # assumed of a word with one take

Readings = tuple[Pronunciation, ...]


class Pronunciations(NamedTuple):
    readings: Readings  # the one that agrees best with the others first
    decoys: Readings
    own_gap: float  # of a take, against the other takes' readings

    def garbage_gap(self, ctc: Frames) -> float:
        """How far the best reading lies behind the free phone loop."""
        return _gap(self.readings, ctc)

    def decoy_gap(self, ctc: Frames) -> float:
        return _gap(self.decoys, ctc)


def learn_pronunciations(takes: Sequence[PhoneScores]) -> Pronunciations:
    heard = list(map(_heard, takes))
    readings = tuple(sorted(dict.fromkeys(heard), key=lambda one: -_agreement(one, heard)))
    decoys = tuple(
        decoy
        for decoy in dict.fromkeys(decoy for phones in readings for decoy in _turned(phones))
        if all(_gap((decoy,), take.ctc) > _gap(readings, take.ctc) + CLEAR_NATS for take in takes)
    )
    left_out = [_gap((*heard[:at], *heard[at + 1 :]), t.ctc) for at, t in enumerate(takes)]
    return Pronunciations(readings, decoys, float(np.mean(left_out)) if takes[1:] else USUAL_GAP)


def _heard(scores: PhoneScores) -> Pronunciation:
    likeliest = NO_PHONE + 1 + int(scores.frames[:, NO_PHONE + 1 :].sum(axis=0).argmax())
    return tuple(scores.ctc[scores.spikes()].argmax(axis=1).tolist()) or (likeliest,)


def _agreement(phones: Pronunciation, others: Sequence[Pronunciation]) -> float:
    return sum(difflib.SequenceMatcher(None, phones, other).ratio() for other in others)


def _turned(phones: Pronunciation) -> Iterator[Pronunciation]:
    lexicon = Lexicon({})
    for words in NEGATIONS:
        negation = sum((lexicon.pronunciations(word)[0] for word in words), ())
        yield from (negation + phones, negation[:-1] + phones)  # its last sound is often dropped
    skeleton = _skeleton(phones)
    for pair in (OPPOSITES | TEENS_AND_TENS).items():
        for old, new in itertools.product(*map(lexicon.pronunciations, pair)):
            for at in range(len(phones)):
                if skeleton[at : at + len(old)] == _skeleton(old):
                    # What the two words share stays as this speaker says it.
                    heard, said = phones[at : at + len(old)], list(new)
                    for i, j, n in difflib.SequenceMatcher(None, old, new).get_matching_blocks():
                        said[j : j + n] = heard[i : i + n]
                    yield (*phones[:at], *said, *phones[at + len(old) :])


def _skeleton(phones: Pronunciation) -> list[int]:
    """With all vowels alike, as accents differ in them most."""
    return [NO_PHONE if PHONES[phone][0] in "AEIOU" else phone for phone in phones]


def _gap(readings: Readings, ctc: Frames) -> float:
    paths = search(_graph(readings), ctc, 1, WORST_GAP).paths if readings else []
    best = max((path.score for path in paths), default=-np.inf)
    return min(float(ctc.max(axis=1).sum(dtype=float)) - best, WORST_GAP)


@functools.lru_cache(1024)
def _graph(readings: Readings) -> Graph:
    builder = GraphBuilder()
    tree = PhoneTree(builder, builder.silent(START, builder.emitting(NO_PHONE, START)))
    said = builder.silent(*map(tree.last_state, readings))
    builder.final(said, builder.emitting(NO_PHONE, said))
    return builder.build()
