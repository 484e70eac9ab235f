"""What the phones of an utterance say about the typed commands."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from uvplugin.acoustic.phones import NO_PHONE
from uvplugin.acoustic.scores import CLOSES, OPENS, UNBROKEN, AcousticScores, PhoneScores
from uvplugin.confidence.features import measure
from uvplugin.confidence.posterior import Details, ScoredHypothesis, joint_log_odds
from uvplugin.confidence.verifier import Verifier
from uvplugin.decision.thresholds import BRIEF_PHONES
from uvplugin.decode.clauses import as_clause
from uvplugin.decode.nbest import (
    BEAM_NATS,
    MAX_TOKENS,
    EnrolledSpan,
    IsActive,
    NBestList,
    decode_nbest,
    graph_scores,
)
from uvplugin.grammar.command import Command
from uvplugin.grammar.compiler import compile_grammar, compile_spotter
from uvplugin.grammar.grammar import OTHER_SPEECH
from uvplugin.grammar.intents import IntentSet, Recording
from uvplugin.search import viterbi


class Limit(NamedTuple):
    """How far a command may fall short of the free phone loop."""

    nats: float
    nats_a_phone: float

    def of(self, n_phones: int) -> float:
        return self.nats + self.nats_a_phone * n_phones


# Speech is the beginning of a command if an unfinished path fits it this well.
UNFINISHED_LIMIT = Limit(2.0, 1.0)
UNFINISHED_LEAD_NATS = 3.0
SPOT_MARGIN_STEPS = 10
SPOT_LIMIT = Limit(3.0, 0.7)  # in hours of talk, some stretch comes about this close
# The spotter picks the best stretch of all talk, and a brief phrase has more to pick from.
SPOT_LOG_CHANCES, BRIEF_LOG_CHANCES = 4.0, 2.0
# Calls have so many wordings that mumbled talk comes near some, as a whole or in a clause.
CALL_LIMIT, CLAUSE_LIMIT = Limit(9.0, 1.5), Limit(3.0, 1.5)
MAX_SPOTS = 4
# Other speech must stay in the beam while it falls behind the first words of a long call.
CALL_BEAM_NATS, CALL_TOKENS = 30.0, 100
SILENCE_LOG_ODDS = 8.0  # that nothing else was said, when no phone is heard beside the recordings

Steps = NDArray[np.int32]  # where each phone starts and ends


class Findings(NamedTuple):
    hypotheses: list[ScoredHypothesis]
    is_incomplete: bool = False


class TypedCommands:
    def __init__(self, intent_set: IntentSet, verifier: Verifier, is_active: IsActive) -> None:
        self._is_active = is_active
        self.grammar = compile_grammar(intent_set)
        self.spotter = compile_spotter(intent_set, of_calls=False)
        self.call_spotter = compile_spotter(intent_set, of_calls=True)
        self._verifier = verifier
        self.recordings = self.grammar.recordings
        self.has_skip_words = bool(intent_set.skip_words)

    def find(self, scores: AcousticScores, call_limit: Limit = CALL_LIMIT) -> Findings:
        """The whole of ``scores`` as one command."""
        if not (n_heard := len(scores.phones.spikes())):
            return Findings([])
        ranking = decode_nbest(self.grammar, scores.phones, (), self._is_active)
        garbage_gap = scores.phones.garbage_score - ranking.best_unfinished
        is_incomplete = (
            ranking.best_unfinished - ranking.best_finished > UNFINISHED_LEAD_NATS
            and garbage_gap < UNFINISHED_LIMIT.of(n_heard)
        )
        return Findings(self._weigh(scores, ranking, call_limit), bool(is_incomplete))

    def around(
        self, scores: AcousticScores, marks: Sequence[EnrolledSpan]
    ) -> list[ScoredHypothesis]:
        """Commands that hold a recording at each mark, judged by the sound outside the marks."""
        rest = scores._replace(phones=scores.phones.silenced([(m.start, m.end) for m in marks]))
        return self._weigh(rest, decode_nbest(self.grammar, rest.phones, marks, self._is_active))

    def alone(self, recording: Recording) -> Command | None:
        """What a recording means with nothing around it."""
        silence = PhoneScores.silence(1)
        ranked = decode_nbest(self.grammar, silence, [EnrolledSpan(0, 1, recording)]).hypotheses
        return ranked[0].command if ranked else None

    def closest_urgent(self, scores: PhoneScores, slack: float = 0.0) -> Steps | None:
        """Where its phones start and end, if a stretch comes close enough, give ``slack`` nats."""
        if self.spotter is None:
            return None
        graph, loglik = self.spotter.graph, graph_scores(self.spotter, scores.ctc)
        if not (paths := viterbi.search(graph, loglik, 1, BEAM_NATS / 2, MAX_TOKENS).paths):
            return None
        steps, garbage_gap = _phone_steps(paths[0]), scores.garbage_score - paths[0].score
        return steps if garbage_gap <= SPOT_LIMIT.of(len(steps)) + slack else None

    def spot_urgent(self, scores: AcousticScores) -> list[ScoredHypothesis]:
        """The stretch of other speech that is most like an urgent command, calls for help apart."""
        if (steps := self.closest_urgent(scores.phones)) is None:
            return []
        spot = _stretch(scores, steps)
        granted = spot.phones.granting(OPENS, CLOSES, UNBROKEN)
        log_chances = SPOT_LOG_CHANCES
        if len(steps) <= BRIEF_PHONES:  # "stop" is no command with talk running on at both ends
            log_chances += BRIEF_LOG_CHANCES
            either = spot.phones.edges[:, [OPENS, CLOSES]].max(axis=1, keepdims=True)
            granted.edges[:, [OPENS, CLOSES]] = either
        return self._spotted(spot._replace(phones=granted), log_chances, SPOT_LIMIT)

    def spot_call(self, scores: AcousticScores) -> list[ScoredHypothesis]:
        """The likeliest call for help that is a clause of other speech."""
        found = []
        for command, steps in self._near_calls(scores.phones):
            if clause := as_clause(scores.phones, int(steps[0, 0]), int(steps[-1, 1]), command):
                spot = _stretch(scores, steps)
                spot = spot._replace(phones=spot.phones.granting(*clause.granted, UNBROKEN))
                limit = CLAUSE_LIMIT if clause.is_marked else SPOT_LIMIT
                found.append(self._spotted(spot, clause.log_chances, limit))
        calls = [
            hypotheses for hypotheses in found if hypotheses and hypotheses[0].command.intent.call
        ]
        return max(calls, key=lambda hypotheses: hypotheses[0].log_odds, default=[])

    def _near_calls(self, scores: PhoneScores) -> Iterator[tuple[Command, Steps]]:
        """Closest first. Other speech pays for each phone, so that a long call outranks a part."""
        if (spotter := self.call_spotter) is None:
            return
        loglik = graph_scores(spotter, scores.ctc)
        loglik[scores.spikes(), OTHER_SPEECH] -= CLAUSE_LIMIT.nats_a_phone
        least = loglik[:, OTHER_SPEECH].sum() - CLAUSE_LIMIT.nats
        for _ in range(MAX_SPOTS):
            paths = viterbi.search(spotter.graph, loglik, 1, CALL_BEAM_NATS, CALL_TOKENS).paths
            if not paths or (path := paths[0]).score < least:
                return
            command, steps = spotter.command(path), _phone_steps(path)
            yield command, steps
            # The next may be what follows its first word.
            start, end = steps[0, 0], steps[len(command.words[0].phones) - 1, 1]
            loglik[start:end, :OTHER_SPEECH] = -np.inf

    def _spotted(
        self, spot: AcousticScores, log_chances: float, call_limit: Limit
    ) -> list[ScoredHypothesis]:
        hypotheses = self.find(spot, call_limit).hypotheses
        return [
            hypothesis._replace(log_odds=hypothesis.log_odds - log_chances)
            for hypothesis in hypotheses
        ]

    def _weigh(
        self, scores: AcousticScores, ranking: NBestList, call_limit: Limit = CALL_LIMIT
    ) -> list[ScoredHypothesis]:
        if not ranking.hypotheses:
            return []
        best, *rivals = ranking.hypotheses
        leads = np.array([rival.score - best.score for rival in rivals])
        rival_lead = np.logaddexp.reduce(leads)
        details = None
        if best.command.typed_words:
            measures = measure(scores.phones, ranking.hypotheses)
            evidence = measures.evidence(statistics := self._verifier.statistics)
            other_speech, no_command, other_command = self._verifier.log_odds(
                evidence,
                measures.word_evidence(statistics),
                (ranking.decoy_lead, rival_lead),
                call_limit.of(len(measures.phones)) if best.command.intent.call else np.inf,
            )
            start, end = measures.span
            details = Details(measures, scores.first_step, ranking.decoy_lead)
            reported = {"ncm": evidence["ncm"], **measures.ranks._asdict()}
        else:
            garbage_gap = float(scores.phones.garbage_score) - best.path.score
            no_command = joint_log_odds(SILENCE_LOG_ODDS - garbage_gap, -ranking.decoy_lead)
            other_speech = no_command
            other_command, start, end, reported = -rival_lead, len(scores.phones.ctc), 0, {}
        beyond_talk = other_speech - no_command
        if not rivals:  # with no rival to name, doubt about which command is doubt about any
            no_command = joint_log_odds(no_command, other_command)
        span = (scores.first_step + start, scores.first_step + end)
        return [
            ScoredHypothesis(best.command, no_command, span, reported, beyond_talk, details)
        ] + [
            ScoredHypothesis(
                rival.command, no_command - other_command + lead - rival_lead, span, None
            )
            for rival, lead in zip(rivals, leads, strict=True)
        ]


def _phone_steps(path: viterbi.BestPath) -> Steps:
    columns = path.segments[:, 0]
    return path.segments[(columns != NO_PHONE) & (columns != OTHER_SPEECH), 1:]


def _stretch(scores: AcousticScores, steps: Steps) -> AcousticScores:
    """Around these phones, and half-way to those on each side."""
    start, end = int(steps[0, 0]), int(steps[-1, 1])
    heard, reach = scores.phones.spikes(), 2 * SPOT_MARGIN_STEPS
    start = max(0, (start + int(heard[heard < start].max(initial=start - reach)) + 1) // 2)
    end = (end + int(heard[heard >= end].min(initial=end + reach))) // 2
    return scores.between(start, end)
