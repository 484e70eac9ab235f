"""Builds, determinises and minimises finite automata over any symbols."""

from collections.abc import Hashable, Iterable
from dataclasses import dataclass
from typing import Generic, TypeVar

MAX_STATES = 300_000
# Determinising may visit this many nodes, and so many more for each. Beyond that it is blowing up.
MAX_VISITS, VISITS_A_NODE = 300_000, 12

Symbol = TypeVar("Symbol", bound=Hashable)
Output = TypeVar("Output", bound=Hashable)


class TooLargeError(Exception):
    pass


@dataclass(frozen=True)
class State(Generic[Symbol, Output]):
    arcs: dict[Symbol, int]
    outcomes: list[Output]  # what it means to stop here


class Automaton(Generic[Symbol, Output]):
    """A nondeterministic automaton, which starts at node 0."""

    def __init__(self) -> None:
        self._arcs: list[list[tuple[Symbol, int]]] = []
        self._jumps: list[list[int]] = []
        self._outcomes: dict[int, Output] = {}
        self._branches: dict[tuple[int, Symbol], int] = {}
        self.node()

    def node(self, *sources: int) -> int:
        """Adds a node, with an epsilon arc from each of ``sources``."""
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

    def branch(self, symbols: Iterable[Symbol]) -> int:
        """Adds a chain from the start, sharing its prefix with the other branches."""
        node = 0
        for symbol in symbols:
            if (node, symbol) not in self._branches:
                self._branches[node, symbol] = self.chain(node, [symbol])
            node = self._branches[node, symbol]
        return node

    def end(self, source: int, outcome: Output) -> None:
        self._outcomes[self.node(source)] = outcome

    def reachable(self, nodes: Iterable[int]) -> set[int]:
        """Returns the epsilon closure of ``nodes``."""
        seen = set(nodes)
        todo = list(seen)
        while todo:
            for target in self._jumps[todo.pop()]:
                if target not in seen:
                    seen.add(target)
                    todo.append(target)
        return seen

    def determinised(self) -> list[State[Symbol, Output]]:
        """Gives each sequence of symbols one path, so that none is counted twice."""
        subsets: list[tuple[int, ...]] = []
        numbers: dict[tuple[int, ...], int] = {}
        n_left = MAX_VISITS + VISITS_A_NODE * len(self._arcs)

        def number(nodes: Iterable[int]) -> int:
            nonlocal n_left
            reached = self.reachable(nodes)
            if (n_left := n_left - len(reached)) < 0:
                raise TooLargeError
            subset = tuple(sorted(n for n in reached if self._arcs[n] or n in self._outcomes))
            if subset not in numbers:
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


def ends_alike(states: list[State[Symbol, Output]], first: int, second: int | None) -> bool:
    """Whether every way from ``first`` to an end also leads from ``second`` to one."""
    seen = {(first, second)}
    todo = list(seen)
    while todo:
        one, other = todo.pop()
        if other is None or (states[one].outcomes and not states[other].outcomes):
            return False
        new = {(target, states[other].arcs.get(s)) for s, target in states[one].arcs.items()} - seen
        seen |= new
        todo += new
    return True


def sources_of(states: list[State[Symbol, Output]]) -> list[list[int]]:
    """For each state, where each arc into it comes from."""
    sources: list[list[int]] = [[] for _ in states]
    for at, state in enumerate(states):
        for target in state.arcs.values():
            sources[target].append(at)
    return sources


def distances(sources: list[list[int]], ends: Iterable[int]) -> dict[int, int]:
    """Returns the fewest arcs to one of ``ends``, from each state that can reach one."""
    found = dict.fromkeys(ends, 0)
    for at in (order := list(found)):  # grows as it is read
        for source in sources[at]:
            if source not in found:
                found[source] = found[at] + 1
                order.append(source)
    return found


def minimised(states: list[State[Symbol, Output]]) -> list[State[Symbol, Output]]:
    """Removes dead ends, and merges equal suffixes that have no loop. The start stays at 0."""
    sources = sources_of(states)
    alive = distances(sources, (at for at, state in enumerate(states) if state.outcomes))
    arcs = [{s: target for s, target in state.arcs.items() if target in alive} for state in states]

    # From the ends backwards, so that a state's targets have been merged before it is compared.
    same = list(range(len(states)))
    endings: dict[Hashable, int] = {}
    n_open = list(map(len, arcs))
    todo = [at for at in sorted(alive) if not n_open[at]]
    while todo:
        at = todo.pop()
        onward = frozenset((symbol, same[target]) for symbol, target in arcs[at].items())
        same[at] = endings.setdefault((onward, tuple(states[at].outcomes)), at)
        for source in sources[at]:
            n_open[source] -= 1
            if not n_open[source]:
                todo.append(source)
    kept = dict.fromkeys(same[at] for at in (0, *sorted(alive)))
    numbers = {at: number for number, at in enumerate(kept)}
    return [
        State({s: numbers[same[target]] for s, target in arcs[at].items()}, states[at].outcomes)
        for at in kept
    ]
