"""Builds the graph that the search walks.

An emitting state takes one or more frames and scores them from its column. A silent state takes
none, and may carry a label, a log weight and a share of the path's meaning. State 0 is the start.
A call runs a shared sub-graph, one level deep, and resumes where it is told to.
"""

from array import array
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

SILENT, CALL, RETURN, FINAL = -1, -2, -3, -4
START = 0
NO_LABEL = -1


@dataclass(frozen=True)
class Graph:
    """Made by ``GraphBuilder``, which proves the indices that the kernel trusts."""

    columns: NDArray[np.int32]  # for a silent state, its kind
    labels: NDArray[np.int32]
    meanings: NDArray[np.uint64]  # summed along a path; equal sums mean the same
    log_weights: NDArray[np.float32]
    first_successor: NDArray[np.int32]
    successors: NDArray[np.int32]
    n_columns: int


def either(first: Graph, second: Graph) -> Graph:
    """Returns the union of two graphs. Columns and labels keep their numbers."""
    shift = 1 + len(first.columns)
    n_before = 2 + len(first.successors)  # the new start has two successors
    firsts = [np.array([0]), first.first_successor[:-1] + 2, second.first_successor + n_before]
    successors = [np.array([1, shift]), first.successors + 1, second.successors + shift]
    return Graph(
        np.concatenate([np.array([SILENT], np.int32), first.columns, second.columns]),
        np.concatenate([np.array([NO_LABEL], np.int32), first.labels, second.labels]),
        np.concatenate([np.zeros(1, np.uint64), first.meanings, second.meanings]),
        np.concatenate([np.zeros(1, np.float32), first.log_weights, second.log_weights]),
        np.concatenate(firsts, dtype=np.int32),
        np.concatenate(successors, dtype=np.int32),
        max(first.n_columns, second.n_columns),
    )


class GraphBuilder:
    """Every cycle must pass through an emitting state."""

    def __init__(self) -> None:
        self._columns = array("i")
        self._labels = array("i")
        self._meanings = array("Q")
        self._log_weights = array("f")
        self._arcs = array("i")
        self.silent()

    def __len__(self) -> int:
        return len(self._columns)

    def emitting(self, column: int, *sources: int) -> int:
        if column < 0:
            raise ValueError(f"column is {column}; expected 0 or more")
        return self._add(column, sources)

    def silent(
        self, *sources: int, label: int = NO_LABEL, meaning: int = 0, log_weight: float = 0.0
    ) -> int:
        if not log_weight <= 0:
            raise ValueError(f"log_weight is {log_weight}; expected 0 or less")
        state = self._add(SILENT, sources, label, meaning)
        self._log_weights[state] = log_weight
        return state

    def final(self, *sources: int, label: int = NO_LABEL, meaning: int = 0) -> int:
        return self._add(FINAL, sources, label, meaning)

    def leave(self, *sources: int, label: int = NO_LABEL, meaning: int = 0) -> int:
        """Adds the state at which a sub-graph returns."""
        return self._add(RETURN, sources, label, meaning)

    def call(self, source: int, entry: int, resume: int, label: int = NO_LABEL) -> None:
        if max(self._columns[entry], self._columns[resume]) >= 0:
            raise ValueError("a call must enter and resume at silent states")
        state = self._add(CALL, (source,), label)
        self.connect(state, entry)
        self.connect(state, resume)

    def connect(self, source: int, target: int) -> None:
        self._arcs.extend((source, target))

    def build(self) -> Graph:
        arcs = np.array(self._arcs, np.int32).reshape(-1, 2)
        if arcs.size and not 0 <= arcs.min() <= arcs.max() < len(self):
            raise ValueError(f"an arc names a state outside 0 to {len(self) - 1}")
        arcs = arcs[np.argsort(arcs[:, 0], kind="stable")]
        columns = np.array(self._columns, np.int32)
        return Graph(
            columns,
            np.array(self._labels, np.int32),
            np.array(self._meanings, np.uint64),
            np.array(self._log_weights, np.float32),
            np.searchsorted(arcs[:, 0], np.arange(len(self) + 1)).astype(np.int32),
            arcs[:, 1].copy(),
            int(columns.max()) + 1,
        )

    def _add(
        self, column: int, sources: tuple[int, ...], label: int = NO_LABEL, meaning: int = 0
    ) -> int:
        state = len(self._columns)
        self._columns.append(column)
        self._labels.append(label)
        self._meanings.append(meaning % 2**64)
        self._log_weights.append(0.0)
        for source in sources:
            self._arcs.extend((source, state))
        return state
