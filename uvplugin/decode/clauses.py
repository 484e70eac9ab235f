"""Reads the words beside a command, to tell whether it is said as one or only mentioned."""

import functools
import itertools
import math
from typing import NamedTuple

import numpy as np

from uvplugin.acoustic.features import Frames
from uvplugin.acoustic.phones import NO_PHONE
from uvplugin.acoustic.scores import CLOSES, OPENS, PhoneScores
from uvplugin.decode.nbest import MAX_TOKENS, Hypothesis, graph_scores
from uvplugin.grammar import clauses
from uvplugin.grammar.clauses import ANY_SPEECH, FILLERS, Phrases
from uvplugin.grammar.command import Command
from uvplugin.grammar.compiler import compile_context
from uvplugin.grammar.form import TERSE_PHONES, form_of, n_phones
from uvplugin.search import viterbi

# The network's log odds of a pause lie near -5 inside a phrase, and near 0 at a comma.
PAUSE_LOG_ODDS = -2.0
EDGE_STEPS = 5  # of a word, over which they are averaged
SILENT_NATS = 3.0  # a pause also needs a step in which silence is at most this unlikely
SLIP_STEPS = 2  # a phone heard this soon before the first may be that one, misheard
REACH_STEPS = 100  # how far the words beside a phrase are read
CONTEXT_NATS = 4.0  # they may fall short by a slip in one phone, but not by a word
# Talk has few first words and appeals, more pauses and lead-ins, and many other places.
FIRST_LOG_CHANCES, LATER_LOG_CHANCES, ANY_LOG_CHANCES = 1.0, 2.5, 4.0
OPENING_LOG_WEIGHT = -3.0  # a breath or a click before a command can sound like "he" or "I"
TELLING_PHONES = 9  # "call a doctor" is seldom part of another clause, and "help me" often

_context = functools.cache(compile_context)


class Clause(NamedTuple):
    log_chances: float  # of how many places in other talk it could have been found in
    granted: tuple[int, ...] = (OPENS, CLOSES)  # the edges that need show no pause
    is_marked: bool = True  # by a pause or a word before it


def as_clause(scores: PhoneScores, start: int, end: int, command: Command) -> Clause | None:
    """How ``command``, whose phones lie between these steps, stands as a clause, if it does."""
    before = scores.ctc[max(start - REACH_STEPS, 0) : start]
    if _fits(before, ANY_SPEECH, clauses.APPEALS, FILLERS):
        return Clause(FIRST_LOG_CHANCES)
    if form_of(command) != "long":
        return _lone_word(scores, start, end, command)
    if log_chances := _after_pause(scores, start):
        return Clause(log_chances)
    if _fits(before, ANY_SPEECH, clauses.LEAD_INS, FILLERS):
        return Clause(LATER_LOG_CHANCES)
    # Nothing marks where it begins, as after a name or someone else's words.
    if command.words[0].text not in clauses.SUBJECTS.templates and (
        n_phones(command) < TELLING_PHONES
        or any(_fits(ctc, ANY_SPEECH, clauses.GOVERNORS) for ctc in (before, before[:-SLIP_STEPS]))
    ):
        return None
    return Clause(ANY_LOG_CHANCES, is_marked=False)


def opening_lead(scores: PhoneScores, hypothesis: Hypothesis) -> float:
    """How much better the sound before a command fits "did you", "I" and the like than its path."""
    command, path, _ = hypothesis
    skipped = itertools.takewhile(lambda word: word.is_skipped, command.words)
    phones = path.segments[path.segments[:, 0] != NO_PHONE]
    first, start, _ = phones[sum(len(word.phones) for word in skipped)]
    before = scores.ctc[:start]
    if np.isin(before.argmax(axis=1), (NO_PHONE, first)).all():  # a first phone may spike twice
        return -math.inf
    own = before[np.arange(start), path.columns[:start]].sum()
    opening = _score(before, Phrases(tuple(clauses.OPENERS), is_repeated=True), clauses.OPENINGS)
    return opening + OPENING_LOG_WEIGHT - float(own)


def _lone_word(scores: PhoneScores, start: int, end: int, command: Command) -> Clause | None:
    """It must fill its clause, or it is just the first word of one: "help is coming"."""
    if not (log_chances := _after_pause(scores, start)):
        return None
    # Many words sound like three phones, so these count only in full, and as the first word.
    is_first_in_full = log_chances == FIRST_LOG_CHANCES and form_of(command) == "terse"
    if n_phones(command) <= TERSE_PHONES and not is_first_in_full:
        return None
    after = scores.ctc[end : end + REACH_STEPS]
    if any(_fits(after, opener, ANY_SPEECH) for opener in (clauses.SUBJECTS, clauses.APPEALS)):
        return Clause(log_chances, (CLOSES,))
    return Clause(log_chances, ()) if _precedes_pause(scores, start, end) else None


def _after_pause(scores: PhoneScores, start: int) -> float | None:
    """The log chances, if there is a pause before this step, with nothing but fillers since."""
    heard = scores.spikes()
    if len(onsets := [*heard[heard < start].tolist(), start]) == 1:
        return FIRST_LOG_CHANCES
    for at, onset in enumerate(onsets):
        if (
            onset >= start - REACH_STEPS
            and (not at or _has_silence(scores, onsets[at - 1], onset))
            and scores.edges[onset : onset + EDGE_STEPS, OPENS].mean() > PAUSE_LOG_ODDS
            and (onset >= start - SLIP_STEPS or _fits(scores.ctc[onset:start], FILLERS))
        ):
            return LATER_LOG_CHANCES if at else FIRST_LOG_CHANCES
    return None


def _precedes_pause(scores: PhoneScores, start: int, end: int) -> bool:
    heard = scores.spikes()
    return not len(later := heard[heard >= end]) or (
        _has_silence(scores, end - 1, later[0])
        and scores.edges[max(start, end - EDGE_STEPS) : end, CLOSES].mean() > PAUSE_LOG_ODDS
    )


def _has_silence(scores: PhoneScores, start: int, end: int) -> bool:
    return bool(scores.frames[start:end, NO_PHONE].max() > -SILENT_NATS)


def _fits(ctc: Frames, *parts: Phrases) -> bool:
    return bool(_score(ctc, *parts) >= ctc.max(axis=1).sum() - CONTEXT_NATS)


def _score(ctc: Frames, *parts: Phrases) -> float:
    grammar = _context(*parts)
    loglik = graph_scores(grammar, ctc)
    paths = viterbi.search(grammar.graph, loglik, 1, 2 * CONTEXT_NATS, MAX_TOKENS).paths
    return paths[0].score if paths else -math.inf
