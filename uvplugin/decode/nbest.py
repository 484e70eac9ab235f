"""Finds the N best meanings of a segment by the CTC head, and orders them by both heads."""

import math
from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np

from uvplugin.acoustic.features import Frames
from uvplugin.acoustic.phones import NO_PHONE
from uvplugin.acoustic.scores import PhoneScores
from uvplugin.grammar.command import Command
from uvplugin.grammar.grammar import FIRST_RECORDING, OTHER_SPEECH, Grammar
from uvplugin.grammar.intents import Intent, Recording
from uvplugin.search.alignment import align
from uvplugin.search.viterbi import BestPath, search

N_RANKS = 4
BEAM_NATS = 45.0
MAX_TOKENS = 500
RIVAL_NATS = 25.0  # a meaning further behind the best is no rival
# The CTC head lets a mumbled word be left out cheaply, which the frame head does not. Its frames
# are far from independent, so they count for less.
FRAME_WEIGHT = 0.2
# A quick "don't" is heard much as "then", and "un-" as "and". So a command that begins with a
# filler must lead its decoys, and the rivals that have no filler, by this much more.
FILLER_MARGIN_NATS = 5.0
N_CROWDED = 4 * N_RANKS  # searched for when readings of one sentence have crowded out its rivals

IsActive = Callable[[Intent], bool]


def always(intent: Intent) -> bool:
    return True


class Hypothesis(NamedTuple):
    command: Command
    path: BestPath  # through the CTC scores
    aligned: BestPath  # through the frame scores

    @property
    def score(self) -> float:
        return self.path.pooled_score + FRAME_WEIGHT * self.aligned.score


class NBestList(NamedTuple):
    hypotheses: tuple[Hypothesis, ...]  # distinct meanings, best first
    decoy_lead: float  # how much better a decoy fits than the best
    best_unfinished: float  # the best CTC score of any path, finished or not
    best_finished: float


class EnrolledSpan(NamedTuple):
    """Steps in which a recording was heard."""

    start: int
    end: int
    recording: Recording


def graph_scores(grammar: Grammar, ctc: Frames, spans: Sequence[EnrolledSpan] = ()) -> Frames:
    """Every column that the graph reads. In the middle of a span, only its recording fits."""
    loglik = np.full((len(ctc), FIRST_RECORDING + len(grammar.recordings)), -np.inf, np.float32)
    loglik[:, :OTHER_SPEECH], loglik[:, OTHER_SPEECH] = ctc, ctc.max(axis=1)
    for start, end, recording in spans:
        loglik[(start + end) // 2] = -np.inf
        loglik[(start + end) // 2, FIRST_RECORDING + grammar.recordings.index(recording)] = 0
    return loglik


def decode_nbest(
    grammar: Grammar,
    scores: PhoneScores,
    spans: Sequence[EnrolledSpan] = (),
    is_active: IsActive = always,
) -> NBestList:
    loglik = graph_scores(grammar, scores.ctc, spans)
    for n_best in (N_RANKS, N_CROWDED):
        found = search(grammar.graph, loglik, n_best, BEAM_NATS, MAX_TOKENS * n_best // N_RANKS)
        readings = _preferred([(grammar.command(path), path) for path in found.paths], is_active)
        if len(readings) == len(found.paths) or len(found.paths) < n_best:
            break
    plain: list[Hypothesis] = []
    decoys: list[Hypothesis] = []
    for command, path in readings[:N_RANKS]:
        if plain and path.pooled_score < plain[0].path.pooled_score - RIVAL_NATS:
            break
        path.segments[path.segments[:, 0] >= FIRST_RECORDING, 0] = NO_PHONE
        kind = decoys if command.is_decoy else plain
        # The search keeps apart a slot that was said twice, or said over a fixed one.
        if not any((command.intent, command.slots) == (c.intent, c.slots) for c, _, _ in kind):
            aligned = align(scores.frames, [[word.phones] for word in command.typed_words])
            assert aligned is not None  # its CTC path found a frame for every phone
            kind.append(Hypothesis(command, path, aligned))
    plain.sort(key=lambda hypothesis: -hypothesis.score)
    lead = -math.inf
    if plain:
        # "And lock" is no decoy for "unlock", which it would too often outrank.
        rivals = (one for one in decoys if one.command.has_opener <= plain[0].command.has_opener)
        lead = max((one.score for one in rivals), default=-math.inf) - plain[0].score
        plain = _without_filler_cost(plain)
    best_finished = max((path.score for path in found.paths), default=-math.inf)
    return NBestList(tuple(plain), lead, found.best_unfinished, best_finished)


def _without_filler_cost(ranked: list[Hypothesis]) -> list[Hypothesis]:
    """The best has won in spite of that cost, which says nothing about how well it fits."""
    cost, refunded = sum(word.filler_nats for word in ranked[0].command.words), []
    for one in ranked:
        score, pooled = one.path.score + cost, one.path.pooled_score + cost
        if ranked[0].command.has_opener and not one.command.has_opener:
            pooled += min(FILLER_MARGIN_NATS, 0.99 * (ranked[0].score - one.score))  # no tie
        refunded.append(one._replace(path=replace(one.path, score=score, pooled_score=pooled)))
    return refunded


def _preferred(
    readings: list[tuple[Command, BestPath]], is_active: IsActive
) -> list[tuple[Command, BestPath]]:
    """Where the same words have several meanings, those that Home Assistant would put first.

    A decoy yields to any command: "don't stop" may be one.
    """

    def priority(command: Command) -> tuple[Any, ...]:
        n_name = sum(len(word.text) + 1 for word in command.words if word.slot == "name")
        n_literal = sum(len(word.text) for word in command.words if word.slot is None)
        is_stock = command.block.is_stock
        # A tie between the user's own sentences stays a doubt.
        order = command.meaning if is_stock else ""
        return command.is_decoy, not is_active(command.intent), is_stock, -n_name, -n_literal, order

    texts = [command.text.replace(" ", "") for command, _ in readings]  # "tv" is "t v"
    if len(set(texts)) == len(texts):
        return readings
    keys = [priority(command) for command, _ in readings]
    return [
        reading
        for reading, text, key in zip(readings, texts, keys, strict=True)
        if key == min(k for t, k in zip(texts, keys, strict=True) if t == text)
    ]
