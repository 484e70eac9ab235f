"""Samples and covers the typed sentences of some blocks, without listing them all."""

import functools
import random
from collections.abc import Iterator, Sequence
from typing import Any

from uvplugin.grammar import templates
from uvplugin.grammar.automaton import State, distances, minimised, sources_of
from uvplugin.grammar.intents import Block, NumberRange, Recording
from uvplugin.grammar.templates import DECOY, Slot, Value, Words
from uvplugin.lexicon.lexicon import Lexicon
from uvplugin.lexicon.normalize import Wording

States = list[State[Any, Any]]

MAX_COVERED_NUMBERS = 130


class Wordings:
    """``states`` is an automaton over words and slots, and ``of(slot)`` one over words."""

    def __init__(self, blocks: Sequence[Block], lexicon: Lexicon) -> None:
        self._lexicon = lexicon
        self.of = functools.cache(self._of)
        self.values = functools.cache(self._values)
        self.states = self._typed(templates.sentences(blocks, lexicon))
        self._sources = sources_of(self.states)
        self._steps_left = functools.cache(self._count_steps_left)

    def sample(self, rng: random.Random, intent: str | None = None) -> Wording | None:
        """Returns a random sentence of this intent, or of any. None if there is none."""
        steps_left = self._steps_left(intent)
        if (at := 0) not in steps_left:
            return None
        words: list[str] = []
        while True:
            arcs = [arc for arc in self.states[at].arcs.items() if arc[1] in steps_left]
            if not steps_left[at] and (not arcs or rng.random() < 0.6):
                return tuple(words)
            symbol, at = rng.choice(arcs)
            is_slot = isinstance(symbol, Slot)
            words += rng.choice(list(self.values(symbol).values())) if is_slot else [symbol]

    def covering(self) -> Iterator[Wording]:
        """Yields a sentence through each word of each template, and for each list value."""
        before, steps_left, covered = self._ways(self.states), self._steps_left(None), set()

        @functools.cache
        def after(at: int) -> Wording:
            if not steps_left[at]:
                return ()
            symbol, to = min(self.states[at].arcs.items(), key=lambda arc: steps_left[arc[1]])
            return self._said(symbol) + after(to)

        for at, start in before.items():
            for symbol, to in self.states[at].arcs.items():
                middles = [self._said(symbol)]
                if isinstance(symbol, Slot) and symbol not in covered:
                    covered.add(symbol)
                    most = MAX_COVERED_NUMBERS if isinstance(symbol.values, NumberRange) else None
                    middles = list(self.values(symbol).values())[:most]
                yield from (start + middle + after(to) for middle in middles)

    def _of(self, slot: Slot) -> States:
        return self._typed(templates.slot_values(slot, self._lexicon))

    def _values(self, slot: Slot) -> dict[int, Wording]:
        """The shortest wording of each state of the list at which a value ends."""
        states = self.of(slot)
        return {at: words for at, words in self._ways(states).items() if states[at].outcomes}

    def _typed(self, words: Words) -> States:
        def is_typed(symbol: object) -> bool:
            if isinstance(symbol, Slot):
                return bool(self.values(symbol))
            return not isinstance(symbol, Recording)

        def typed(state: State[Any, Any]) -> State[Any, Any]:
            arcs = {symbol: to for symbol, to in state.arcs.items() if is_typed(symbol)}
            outcomes = (one for one in state.outcomes if isinstance(one, Block | Value))
            return State(arcs, [one for one in outcomes if one is not DECOY])

        states = words.determinised()
        if any(isinstance(symbol, Slot) for state in states for symbol in state.arcs):
            states = minimised(states)  # so that a slot that leads nowhere is never expanded
        return minimised(list(map(typed, states)))

    def _said(self, symbol: str | Slot) -> Wording:
        return next(iter(self.values(symbol).values())) if isinstance(symbol, Slot) else (symbol,)

    def _ways(self, states: States) -> dict[int, Wording]:
        ways: dict[int, Wording] = {0: ()}
        for at in (order := [0]):
            for symbol, to in states[at].arcs.items():
                if to not in ways:
                    ways[to] = ways[at] + self._said(symbol)
                    order.append(to)
        return ways

    def _count_steps_left(self, intent: str | None) -> dict[int, int]:
        """Counts the arcs from each state to the end of a sentence of this intent, or of any."""
        ends = (
            at
            for at, state in enumerate(self.states)
            if any(intent in (None, block.intent.name) for block in state.outcomes)
        )
        return distances(self._sources, ends)
