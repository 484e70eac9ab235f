"""Finite automata over any symbols, and their deterministic form."""

from collections.abc import Hashable, Iterable
from dataclasses import dataclass
from typing import Generic, TypeVar

MAX_STATES = 300_000

Symbol = TypeVar("Symbol", bound=Hashable)
Outcome = TypeVar("Outcome", bound=Hashable)


class TooLargeError(Exception):
    pass


@dataclass(frozen=True)
class State(Generic[Symbol, Outcome]):
    arcs: dict[Symbol, int]
    outcomes: list[Outcome]  # what it means to stop here


class Automaton(Generic[Symbol, Outcome]):
    """Starts at node 0."""

    def __init__(self) -> None:
        self._arcs: list[list[tuple[Symbol, int]]] = []
        self._jumps: list[list[int]] = []
        self._outcomes: dict[int, Outcome] = {}
        self.node()

    def node(self, *sources: int) -> int:
        """A new node that ``sources`` reach for free."""
        if len(self._arcs) >= MAX_STATES:
            raise TooLargeError
        self._arcs.append([])
        self._jumps.append([])
        for source in sources:
            self.jump(source, len(self._arcs) - 1)
        return len(self._arcs) - 1

    def jump(self, source: int, target: int) -> None:
        self._jumps[source].append(target)

    def chain(self, node: int, symbols: Iterable[Symbol]) -> int:
        for symbol in symbols:
            source, node = node, self.node()
            self._arcs[source].append((symbol, node))
        return node

    def end(self, source: int, outcome: Outcome) -> None:
        self._outcomes[self.node(source)] = outcome

    def reachable(self, nodes: Iterable[int]) -> set[int]:
        """Without taking a symbol."""
        seen = set(nodes)
        todo = list(seen)
        while todo:
            for target in self._jumps[todo.pop()]:
                if target not in seen:
                    seen.add(target)
                    todo.append(target)
        return seen

    def determinised(self) -> list[State[Symbol, Outcome]]:
        """One path for each sequence of symbols, so that none is counted twice."""
        subsets: list[tuple[int, ...]] = []
        numbers: dict[tuple[int, ...], int] = {}

        def number(nodes: Iterable[int]) -> int:
            useful = (n for n in self.reachable(nodes) if self._arcs[n] or n in self._outcomes)
            subset = tuple(sorted(useful))
            if subset not in numbers:
                if len(subsets) >= MAX_STATES:
                    raise TooLargeError
                numbers[subset] = len(subsets)
                subsets.append(subset)
            return numbers[subset]

        number([0])
        states = []
        for subset in subsets:  # grows as it is read
            targets: dict[Symbol, list[int]] = {}
            for node in subset:
                for symbol, target in self._arcs[node]:
                    targets.setdefault(symbol, []).append(target)
            outcomes = dict.fromkeys(self._outcomes[n] for n in subset if n in self._outcomes)
            states.append(State({s: number(nodes) for s, nodes in targets.items()}, list(outcomes)))
        return states
