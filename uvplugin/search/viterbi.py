"""Runs N-best search over ``loglik[n_frames, n_columns]``: natural logs, -inf if impossible."""

import itertools
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from uvplugin.search import _viterbi
from uvplugin.search.graph import Graph


@dataclass(frozen=True)
class BestPath:
    """The best way to one meaning, from the start to a final state."""

    score: float
    pooled_score: float  # the log sum over every path to this meaning that the beam kept
    segments: NDArray[np.int32]  # (column, start frame, end frame) for each emitting state
    labels: list[tuple[int, int]]  # (label, frames consumed before it)

    @property
    def columns(self) -> NDArray[np.int32]:
        """The column of each frame."""
        return self.segments[:, 0].repeat(self.segments[:, 2] - self.segments[:, 1])


@dataclass(frozen=True)
class NBest:
    paths: list[BestPath]  # distinct meanings by falling pooled score; empty if none is finished
    best_unfinished: float  # the best score at the last frame, final or not


def search(
    graph: Graph,
    loglik: NDArray[np.float32],
    n_best: int = 1,
    beam: float = 1e9,
    max_tokens: int = 4096,
) -> NBest:
    loglik = _checked(graph, loglik, n_best, beam, max_tokens)
    best_unfinished, found = _viterbi.search(graph, loglik, n_best, beam, max_tokens)
    paths = sorted(itertools.starmap(BestPath, found), key=lambda path: -path.pooled_score)
    return NBest(paths, best_unfinished)


def best_scores(
    graph: Graph, loglik: NDArray[np.float32], ends: Sequence[int], depth: float, max_tokens: int
) -> NDArray[np.float64]:
    """Scores many concatenated utterances. A path is pruned once it falls below ``-depth``."""
    loglik = _checked(graph, loglik, 1, depth, max_tokens)
    bounds = np.array([0, *ends], np.int32)
    if (np.diff(bounds, append=len(loglik)) < 0).any():
        raise ValueError(f"ends are {ends}; expected rising frames up to {len(loglik)}")
    scores = np.empty(len(ends))
    _viterbi.best_scores(graph, loglik, bounds, depth, max_tokens, scores)
    return scores


def _checked(
    graph: Graph, loglik: NDArray[np.float32], n_best: int, beam: float, max_tokens: int
) -> NDArray[np.float32]:
    if loglik.ndim != 2 or loglik.shape[1] < max(graph.n_columns, 1):
        raise ValueError(f"loglik has shape {loglik.shape}; expected (n, {graph.n_columns})")
    if not loglik.max(initial=0) < np.inf:
        raise ValueError("loglik holds NaN or +inf; expected log scores")
    if min(n_best, max_tokens) < 1 or not 0 < beam < np.inf:
        raise ValueError("n_best, beam and max_tokens must be positive and finite")
    return np.ascontiguousarray(loglik, np.float32)
