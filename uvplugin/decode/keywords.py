"""Spots keywords inside other speech: calls for help, other urgent commands and wake phrases."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from uvplugin.acoustic.phones import NO_PHONE
from uvplugin.acoustic.scores import CLOSES, OPENS, UNBROKEN, AcousticScores, PhoneScores
from uvplugin.decode.clauses import as_clause
from uvplugin.decode.grammar import DecodeResult, GrammarDecoder, Limit
from uvplugin.decode.nbest import BEAM_NATS, MAX_TOKENS, graph_scores
from uvplugin.grammar.command import Command
from uvplugin.grammar.compiler import compile_spotter
from uvplugin.grammar.form import BRIEF_PHONES
from uvplugin.grammar.grammar import OTHER_SPEECH
from uvplugin.grammar.intents import Block, IntentSet
from uvplugin.search.viterbi import search

SPOT_MARGIN_STEPS = 10
SPOT_LIMIT = Limit(3.0, 0.7)  # in hours of talk, some stretch comes about this close
CLAUSE_LIMIT = Limit(3.0, 1.5)  # for a call that a pause or a word marks as a clause
# The spotter picks the best stretch of all talk, and a brief phrase has more to pick from.
SPOT_LOG_CHANCES, BRIEF_LOG_CHANCES = 4.0, 2.0

Steps = NDArray[np.int32]  # where each phone starts and ends


class SpotterConfig(NamedTuple):
    limit: Limit
    beam_nats: float
    max_tokens: int
    max_matches: int = 1
    other_phone_nats: float = 0.0  # what other speech pays for each phone that it holds


KEYWORD_SEARCH = SpotterConfig(SPOT_LIMIT, BEAM_NATS / 2, MAX_TOKENS)
# Other speech pays for its phones, so that a long call outranks a part of it. It must then stay in
# the beam while it falls behind that call's first words.
CALL_SEARCH = SpotterConfig(Limit(CLAUSE_LIMIT.nats, 0), 30.0, 100, 4, CLAUSE_LIMIT.nats_a_phone)


class KeywordSpotter:
    def __init__(self, intent_set: IntentSet, blocks: list[Block], config: SpotterConfig) -> None:
        self.grammar = compile_spotter(intent_set, blocks)
        self._config = config

    def matches(self, phones: PhoneScores, slack: float = 0.0) -> Iterator[tuple[Command, Steps]]:
        """The stretches within ``slack`` nats of the limit, closest first."""
        limit, beam_nats, max_tokens, max_matches, other_phone_nats = self._config
        loglik = graph_scores(self.grammar, phones.ctc)
        loglik[phones.spikes(), OTHER_SPEECH] -= other_phone_nats
        other_speech = loglik[:, OTHER_SPEECH].sum()
        for _ in range(max_matches):
            if not (paths := search(self.grammar.graph, loglik, 1, beam_nats, max_tokens).paths):
                return
            columns = paths[0].segments[:, 0]
            steps = paths[0].segments[(columns != NO_PHONE) & (columns != OTHER_SPEECH), 1:]
            if not len(steps) or other_speech - paths[0].score > limit.of(len(steps)) + slack:
                return
            yield (command := self.grammar.command(paths[0])), steps
            # The next may be what follows its first word.
            start, end = steps[0, 0], steps[len(command.words[0].phones) - 1, 1]
            loglik[start:end, :OTHER_SPEECH] = -np.inf

    def spot(self, scores: AcousticScores, decoder: GrammarDecoder) -> Iterator[DecodeResult]:
        """Each match is decoded by itself with the whole grammar, so that it meets its rivals."""
        for command, steps in self.matches(scores.phones):
            stretch, limit = _stretch(scores, steps), SPOT_LIMIT
            if not command.intent.call:
                stretch, log_chances = _in_any_company(stretch, len(steps))
            elif clause := as_clause(scores.phones, int(steps[0, 0]), int(steps[-1, 1]), command):
                stretch = stretch.granting(*clause.granted, UNBROKEN)
                log_chances, limit = clause.log_chances, CLAUSE_LIMIT if clause.is_marked else limit
            else:
                continue
            decoded = decoder.decode(stretch)
            for intent in (best.command.intent for best in decoded.hypotheses[:1]):
                if intent.call if command.intent.call else intent.is_keyword:
                    yield decoded._replace(log_chances=log_chances, call_limit=limit)


def spotter_of(intent_set: IntentSet, calls: bool) -> KeywordSpotter | None:
    """For the calls for help, or else for the other keywords, if there are any."""
    blocks = [b for b in intent_set.blocks if b.intent.is_keyword and bool(b.intent.call) == calls]
    config = CALL_SEARCH if calls else KEYWORD_SEARCH
    return KeywordSpotter(intent_set, blocks, config) if blocks else None


def _in_any_company(stretch: AcousticScores, n_phones: int) -> tuple[AcousticScores, float]:
    """With the pauses around it granted, and its log chances."""
    granted = stretch.granting(OPENS, CLOSES, UNBROKEN)
    if n_phones > BRIEF_PHONES:
        return granted, SPOT_LOG_CHANCES
    # "Stop" is no command with talk running on at both ends.
    either = stretch.phones.edges[:, [OPENS, CLOSES]].max(axis=1, keepdims=True)
    granted.phones.edges[:, [OPENS, CLOSES]] = either
    return granted, SPOT_LOG_CHANCES + BRIEF_LOG_CHANCES


def _stretch(scores: AcousticScores, steps: Steps) -> AcousticScores:
    """Around these phones, and half-way to those on each side."""
    start, end = int(steps[0, 0]), int(steps[-1, 1])
    heard, reach = scores.phones.spikes(), 2 * SPOT_MARGIN_STEPS
    start = max(0, (start + int(heard[heard < start].max(initial=start - reach)) + 1) // 2)
    end = (end + int(heard[heard >= end].min(initial=end + reach))) // 2
    return scores.between(start, end)
