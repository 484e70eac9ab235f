"""Finds sentences with two meanings, by following two readings of the same words at once."""

import collections
import functools
import itertools
from collections.abc import Iterator
from typing import Any, NamedTuple

from uvplugin.grammar.command import meaning_of
from uvplugin.grammar.intents import Block
from uvplugin.grammar.templates import Slot
from uvplugin.grammar.wordings import Wordings
from uvplugin.lexicon.normalize import Wording

MAX_PAIRS = 300_000


class TooManyWaysError(Exception):
    pass


class Reading(NamedTuple):
    block: Block
    slots: dict[str, Any]

    @property
    def meaning(self) -> str:
        return meaning_of(self.block.intent.name, self.slots)


class Collision(NamedTuple):
    words: Wording
    first: Reading
    second: Reading


class _Reader(NamedTuple):
    at: int  # in the sentences; inside a list, where it goes on afterwards
    slot: Slot | None
    in_list: int
    slots: dict[str, Any]


def collisions(wordings: Wordings) -> Iterator[Collision]:
    """Yields the shortest first, and one for each way in which two meanings differ."""

    @functools.cache
    def forks(slot: Slot) -> list[tuple[int, Wording]]:
        """Where two readers of one list can part, and one value on which they agree."""
        states, ends = wordings.of(slot), list(wordings.values(slot).items())
        return ends[:1] + [e for e in ends if states[e[0]].arcs or states[e[0]].outcomes[1:]]

    start = _Reader(0, None, 0, {})
    todo: collections.deque[tuple[_Reader, _Reader, Wording]]
    todo, seen, found = collections.deque([(start, start, ())]), set(), set()
    while todo:
        one, other, words = todo.popleft()
        key = frozenset([one[:3], other[:3]]), _difference(one.slots, other.slots)
        if key in seen:
            continue
        seen.add(key)
        if len(seen) > MAX_PAIRS:
            raise TooManyWaysError
        for a, b in itertools.product(_options(wordings, one), _options(wordings, other)):
            if a.slot and a[1:3] == b[1:3]:
                for at, said in [] if a.in_list else forks(a.slot):
                    todo.append((a._replace(in_list=at), b._replace(in_list=at), words + said))
                continue
            arcs, other_arcs = _arcs(wordings, a), _arcs(wordings, b)
            for word in min(arcs, other_arcs, key=len):
                if isinstance(word, str) and word in arcs and word in other_arcs:
                    moved = _moved(a, arcs[word]), _moved(b, other_arcs[word])
                    todo.append((*moved, (*words, word)))
            for first, second in itertools.product(_ends(wordings, a), _ends(wordings, b)):
                blocks = frozenset([first.block, second.block])
                how = blocks, _difference(first.slots, second.slots)
                if first.meaning != second.meaning and how not in found:
                    found.add(how)
                    yield Collision(words, first, second)


def _options(wordings: Wordings, reader: _Reader) -> list[_Reader]:
    """Returns where it can move without reading a word: out of its list, and into another."""
    outside = [reader]
    if slot := reader.slot:
        outside = [
            _Reader(reader.at, None, 0, reader.slots | ({slot.name: v.out} if slot.name else {}))
            for v in wordings.of(slot)[reader.in_list].outcomes
        ]
    entering = [
        _Reader(to, symbol, 0, one.slots)
        for one in outside
        for symbol, to in wordings.states[one.at].arcs.items()
        if isinstance(symbol, Slot)
    ]
    return [reader] * bool(slot) + outside + entering


def _arcs(wordings: Wordings, reader: _Reader) -> dict[Any, int]:
    if reader.slot:
        return wordings.of(reader.slot)[reader.in_list].arcs
    return wordings.states[reader.at].arcs


def _moved(reader: _Reader, to: int) -> _Reader:
    return reader._replace(in_list=to) if reader.slot else reader._replace(at=to)


def _ends(wordings: Wordings, reader: _Reader) -> list[Reading]:
    blocks = [] if reader.slot else wordings.states[reader.at].outcomes
    return [Reading(block, block.slots | reader.slots) for block in blocks]


def _difference(slots: dict[str, Any], others: dict[str, Any]) -> frozenset[str]:
    return frozenset(map(repr, slots.items())) ^ frozenset(map(repr, others.items()))
