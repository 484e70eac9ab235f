"""Decodes the whole of a segment as one typed command."""

import math
from collections.abc import Sequence
from typing import NamedTuple

from uvplugin.acoustic.scores import AcousticScores, PhoneScores
from uvplugin.decode.clauses import opening_lead
from uvplugin.decode.nbest import (
    FILLER_MARGIN_NATS,
    EnrolledSpan,
    Hypothesis,
    IsActive,
    decode_nbest,
)
from uvplugin.grammar.command import Command
from uvplugin.grammar.compiler import compile_grammar
from uvplugin.grammar.form import form_of
from uvplugin.grammar.intents import IntentSet, Recording


class Limit(NamedTuple):
    """The largest garbage gap that a command may have: how far it may lie behind the phone loop."""

    nats: float
    nats_a_phone: float

    def of(self, n_phones: int) -> float:
        return self.nats + self.nats_a_phone * n_phones


# Speech is the beginning of a command if an unfinished path fits it this well.
UNFINISHED_LIMIT = Limit(2.0, 1.0)
UNFINISHED_LEAD_NATS = 3.0
CALL_LIMIT = Limit(9.0, 1.5)  # calls have so many wordings that mumbled talk comes near some


class DecodeResult(NamedTuple):
    scores: AcousticScores  # those that were decoded
    hypotheses: tuple[Hypothesis, ...] = ()  # distinct meanings, best first
    decoy_lead: float = -math.inf
    is_incomplete: bool = False
    log_chances: float = 0.0  # of how many stretches of other speech it was picked from
    call_limit: Limit = CALL_LIMIT


class GrammarDecoder:
    def __init__(self, intent_set: IntentSet, is_active: IsActive) -> None:
        self.grammar = compile_grammar(intent_set)
        self.is_active, self._are_requests = is_active, intent_set.are_requests
        self.has_skip_words = bool(intent_set.skip_words)

    def decode(self, scores: AcousticScores) -> DecodeResult:
        if not (n_heard := len(scores.phones.spikes())):
            return DecodeResult(scores)
        nbest = decode_nbest(self.grammar, scores.phones, (), self.is_active)
        is_incomplete = (
            nbest.best_unfinished - nbest.best_finished > UNFINISHED_LEAD_NATS
            and scores.phones.garbage_score - nbest.best_unfinished < UNFINISHED_LIMIT.of(n_heard)
        )
        decoy_lead = nbest.decoy_lead
        for best in nbest.hypotheses[:1]:
            if self._are_requests and not best.command.intent.urgent:
                decoy_lead = max(decoy_lead, opening_lead(scores.phones, best))
            if best.command.has_opener:  # talk is full of "and four" and "so go"
                is_brief = form_of(best.command) == "brief"
                decoy_lead = max(decoy_lead, 0 if is_brief else -math.inf) + FILLER_MARGIN_NATS
        return DecodeResult(scores, nbest.hypotheses, decoy_lead, bool(is_incomplete))

    def around(self, scores: AcousticScores, spans: Sequence[EnrolledSpan]) -> DecodeResult:
        """The commands that hold a recording in each span, by the steps outside the spans."""
        rest = scores._replace(phones=scores.phones.silenced(span[:2] for span in spans))
        nbest = decode_nbest(self.grammar, rest.phones, spans, self.is_active)
        return DecodeResult(rest, nbest.hypotheses, nbest.decoy_lead)

    def alone(self, recording: Recording) -> Command | None:
        """What a recording means with nothing around it."""
        nbest = decode_nbest(self.grammar, PhoneScores.silence(1), [EnrolledSpan(0, 1, recording)])
        return nbest.hypotheses[0].command if nbest.hypotheses else None
