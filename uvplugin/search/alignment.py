"""Finds where each phone of known words begins and ends, by forced alignment."""

import functools
from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from uvplugin.acoustic.phones import NO_PHONE, Pronunciation
from uvplugin.search.graph import START, Graph, GraphBuilder
from uvplugin.search.viterbi import BestPath, search


def align(loglik: NDArray[np.float32], words: Sequence[Sequence[Pronunciation]]) -> BestPath | None:
    """Choose a pronunciation of each word, with optional silence around it.

    Label i marks the end of word i. None if there are more phones than frames.
    """
    graph = _graph(tuple(map(tuple, words)))
    paths = search(graph, loglik, max_tokens=len(graph.columns)).paths
    return paths[0] if paths else None


@functools.lru_cache(maxsize=256)
def _graph(words: tuple[tuple[Pronunciation, ...], ...]) -> Graph:
    builder = GraphBuilder()
    ends = [START, builder.emitting(NO_PHONE, START)]
    for index, pronunciations in enumerate(words):
        word_end = builder.silent(label=index)
        for first, *rest in pronunciations:
            state = builder.emitting(first, *ends)
            for phone in rest:
                state = builder.emitting(phone, state)
            builder.connect(state, word_end)
        ends = [word_end, builder.emitting(NO_PHONE, word_end)]
    builder.final(*ends)
    return builder.build()
