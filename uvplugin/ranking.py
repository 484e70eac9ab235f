"""The likeliest meanings of an utterance: found by the CTC head, ordered by both heads."""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from uvplugin.acoustic.features import Frames
from uvplugin.acoustic.network import PhoneScores
from uvplugin.acoustic.phones import NO_PHONE
from uvplugin.grammar.compiler import FIRST_MARK, OTHER_SPEECH, Command, Grammar
from uvplugin.grammar.intents import Recording
from uvplugin.search.alignment import align
from uvplugin.search.viterbi import Path, search

N_RANKS = 4
BEAM_NATS = 45.0
MAX_TOKENS = 500
RIVAL_NATS = 25.0  # a meaning further behind the best is no rival
# The CTC head lets a mumbled word be left out cheaply, which the frame head does not. Its frames
# are far from independent, so they count for less.
FRAME_WEIGHT = 0.35


class Hypothesis(NamedTuple):
    command: Command
    path: Path  # through the CTC scores
    aligned: Path  # through the frame scores

    @property
    def score(self) -> float:
        return self.path.pooled_score + FRAME_WEIGHT * self.aligned.score


class Ranking(NamedTuple):
    hypotheses: list[Hypothesis]  # distinct meanings, best first
    decoy_lead: float  # how much better a decoy fits than the best
    best_unfinished: float  # the best CTC score of any path, finished or not
    best_finished: float


class Mark(NamedTuple):
    """Steps in which a recording was heard."""

    start: int
    end: int
    recording: Recording


def with_marks(grammar: Grammar, ctc: Frames, marks: Sequence[Mark] = ()) -> Frames:
    """Every column that the graph reads. In the middle of a mark, only its recording fits."""
    loglik = np.full((len(ctc), FIRST_MARK + len(grammar.recordings)), -np.inf, np.float32)
    loglik[:, :OTHER_SPEECH], loglik[:, OTHER_SPEECH] = ctc, ctc.max(axis=1)
    for start, end, recording in marks:
        loglik[(start + end) // 2] = -np.inf
        loglik[(start + end) // 2, FIRST_MARK + grammar.recordings.index(recording)] = 0
    return loglik


def rank(grammar: Grammar, scores: PhoneScores, marks: Sequence[Mark] = ()) -> Ranking:
    loglik = with_marks(grammar, scores.ctc, marks)
    found = search(grammar.graph, loglik, N_RANKS, BEAM_NATS, MAX_TOKENS)
    plain: list[Hypothesis] = []
    decoys: list[Hypothesis] = []
    for path in found.paths:
        if plain and path.pooled_score < plain[0].path.pooled_score - RIVAL_NATS:
            break
        command = grammar.command(path)
        path.segments[path.segments[:, 0] >= FIRST_MARK, 0] = NO_PHONE
        kind = decoys if command.is_decoy else plain
        # The search keeps apart a slot that was said twice, or said over a fixed one.
        if not any((command.intent, command.slots) == (c.intent, c.slots) for c, _, _ in kind):
            aligned = align(scores.frames, [[word.phones] for word in command.typed_words])
            assert aligned is not None  # its CTC path found a frame for every phone
            kind.append(Hypothesis(command, path, aligned))
    plain.sort(key=lambda hypothesis: -hypothesis.score)
    lead = -math.inf
    if plain:  # "don't stop" may be a command of its own
        defined = {hypothesis.command.text for hypothesis in plain}
        others = (h.score for h in decoys if h.command.text not in defined)
        lead = max(others, default=-math.inf) - plain[0].score
    best_finished = max((path.score for path in found.paths), default=-math.inf)
    return Ranking(plain, lead, found.best_unfinished, best_finished)
