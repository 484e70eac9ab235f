"""Searches the whole-word models for the recorded phrase that a segment is, or that it holds."""

import functools
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from uvplugin.acoustic.scores import VoiceFrames
from uvplugin.decode.nbest import N_RANKS
from uvplugin.enrolled.word import STRAY_SOUND_NATS, Word, state_scores
from uvplugin.search.graph import Graph
from uvplugin.search.viterbi import search
from uvplugin.search.whole_words import OUTSIDE, word_graph

WORD_BEAM_NATS = 150.0
WORD_TOKENS = 2000
UNFINISHED_WORD_NATS = 10.0
SPOT_STRAY_NATS = 1.0
SPOT_LOG_WEIGHT = -10.0


class Match(NamedTuple):
    word: int
    score: float
    states: NDArray[np.int32]  # for each step; -1 outside the word

    @property
    def span(self) -> tuple[int, int]:
        inside = np.flatnonzero(self.states >= 0)
        return int(inside[0]), int(inside[-1]) + 1


class Matcher:
    def __init__(self, words: Sequence[Word], chosen: Sequence[int]) -> None:
        self._chosen, words = chosen, [words[at] for at in chosen]
        self._n_states = n_states = [len(word.means) for word in words]
        self._means = np.vstack([word.means for word in words])
        self._is_pause = np.concatenate([word.is_pause for word in words])
        self._first_columns = OUTSIDE + 1 + np.cumsum(n_states) - n_states
        self._alone = word_graph(n_states)

    @functools.cached_property
    def _run(self) -> Graph:
        return word_graph(self._n_states, SPOT_LOG_WEIGHT)

    def ranked(
        self, voice: VoiceFrames, stray_nats: float = STRAY_SOUND_NATS
    ) -> tuple[list[Match], bool]:
        """The utterance as one word, best first; and whether it is rather a word up to a pause."""
        loglik = state_scores(voice, self._means, self._is_pause, stray_nats)
        matches, found = [], search(self._alone, loglik, N_RANKS, WORD_BEAM_NATS, WORD_TOKENS)
        for path in found.paths:
            word = path.labels[0][0]
            states = np.maximum(path.columns - self._first_columns[word], -1)
            matches.append(Match(self._chosen[word], path.score, states.astype(np.int32)))
        matches.sort(key=lambda match: -match.score)
        rivals = [voice.garbage_score, *(match.score for match in matches)]
        is_unfinished = found.best_unfinished > max(rivals) + UNFINISHED_WORD_NATS
        return matches, is_unfinished and bool(self._is_pause.any())

    def spans(self, voice: VoiceFrames) -> list[tuple[int, int]]:
        """The stretches that some word explains better than the garbage model, or the likeliest."""
        loglik = state_scores(voice, self._means, self._is_pause, SPOT_STRAY_NATS)
        spans, start = [], 0
        for path in search(self._run, loglik, 1, WORD_BEAM_NATS, WORD_TOKENS).paths:
            is_word = path.columns != OUTSIDE
            for _, end in path.labels:
                spans.append((start + int(is_word[start:end].argmax()), end))
                start = end
        return spans
