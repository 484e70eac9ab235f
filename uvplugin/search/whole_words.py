"""Builds a graph of left-to-right whole-word HMMs.

Column 0 scores whatever surrounds a word, and each word's states follow in order.
"""

import functools
from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from uvplugin.search.graph import START, Graph, GraphBuilder
from uvplugin.search.viterbi import search

OUTSIDE = 0
SKIP_LOG_WEIGHT = -3.0  # a hurried word may leave out every second state


def word_graph(n_states: Sequence[int], repeats_log_weight: float | None = None) -> Graph:
    """A path holds one word, or with ``repeats_log_weight`` any run of words.

    Label i marks the end of word i, which is also its meaning.
    """
    builder = GraphBuilder()
    ready = builder.silent(START, builder.emitting(OUTSIDE, START))
    done = builder.silent()
    end = builder.silent(done, builder.emitting(OUTSIDE, done))
    builder.final(end)
    if repeats_log_weight is not None:
        builder.connect(builder.silent(end, log_weight=repeats_log_weight), ready)
    first = OUTSIDE + 1
    for word, count in enumerate(n_states):
        chain = [ready]
        for column in range(first, first + count):
            skips = [builder.silent(state, log_weight=SKIP_LOG_WEIGHT) for state in chain[-2:-1]]
            chain.append(builder.emitting(column, chain[-1], *skips))
        builder.connect(builder.silent(chain[-1], label=word, meaning=word), done)
        first += count
    return builder.build()


def align_states(loglik: NDArray[np.float32]) -> NDArray[np.int32] | None:
    """Each frame's state in one word, or -1 outside it. None if the frames are too few."""
    paths = search(_one_word(loglik.shape[1] - 1), loglik).paths
    return paths[0].columns - 1 if paths else None


@functools.cache
def _one_word(n_states: int) -> Graph:
    return word_graph([n_states])
