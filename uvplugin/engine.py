"""One utterance, from features to a verdict."""

import copy
import dataclasses
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from uvplugin.acoustic.features import POWER_FLOOR, Frames
from uvplugin.acoustic.network import SCORE_S, STRIDE, PhoneModel, PhoneScores
from uvplugin.acoustic.phones import NO_PHONE
from uvplugin.endpointer import OVERLAP_STEPS, Utterance
from uvplugin.grammar.compiler import OTHER_SPEECH, compile_grammar, compile_spotter
from uvplugin.grammar.intents import Vocabulary
from uvplugin.ranking import BEAM_NATS, MAX_TOKENS, Ranking, rank
from uvplugin.result import Candidate, Result
from uvplugin.search import viterbi
from uvplugin.verify.bayes import Verifier
from uvplugin.verify.decision import decide
from uvplugin.verify.measures import measure
from uvplugin.verify.risk import stakes

MIN_STEPS = 40  # the shortest that the network was trained on; it hears nothing in much less
# Speech is the beginning of a command if an unfinished path fits it this well.
UNFINISHED_NATS, UNFINISHED_NATS_A_PHONE = 2.0, 1.0
UNFINISHED_LEAD_NATS = 3.0
SPOT_MARGIN_STEPS = 10
SPOT_LOG_CHANCES = 7.0  # the spotter picks the best stretch of all talk, not one whole utterance
# The verifier's priors are mild so that one-word commands get through. Longer ones can bear more.
PHRASE_LOG_CHANCES = 2.0


class Verdict(NamedTuple):
    result: Result
    can_go_on: bool = False
    is_urgent: bool = False


class Engine:
    def __init__(self, vocabulary: Vocabulary, model: Path) -> None:
        self._grammar = compile_grammar(vocabulary)
        self._spotter = compile_spotter(vocabulary)
        self._model = PhoneModel(model)
        self._verifier = Verifier.load(model)

    def judge(self, log_mels: Frames, utterance: Utterance) -> Verdict:
        n_padding = max(0, MIN_STEPS - len(log_mels) // STRIDE) // 2
        padding = ((STRIDE * n_padding, STRIDE * n_padding), (0, 0))
        padded = np.pad(log_mels, padding, constant_values=np.log(POWER_FLOOR))
        moved = dataclasses.replace(utterance, first_step=utterance.first_step - n_padding)
        return self.judge_scores(self._model.scores(padded), moved)

    def judge_scores(self, scores: PhoneScores, utterance: Utterance) -> Verdict:
        verdict = self._verify(scores, utterance.first_step)
        heard = scores.spikes()
        clear = OVERLAP_STEPS // 2
        is_part_of_more = len(heard) and (
            (utterance.cut_start and heard[0] < clear)
            or (utterance.cut_end and heard[-1] >= len(scores.ctc) - clear)
        )
        if is_part_of_more and not verdict.is_urgent:
            verdict = Verdict(verdict.result.withheld("reject", "not_a_command"))
        if verdict.result.decision == "reject":
            return self._spot_urgent(scores, utterance.first_step) or verdict
        return verdict

    def _verify(self, scores: PhoneScores, first_step: int, log_chances: float = 0.0) -> Verdict:
        """The whole of ``scores`` as one command."""
        if not (n_heard := len(scores.spikes())):
            return Verdict(Result(decision="reject", reason="no_speech"))
        ranking = rank(self._grammar, scores)
        ranked, best_unfinished = ranking.hypotheses, ranking.best_unfinished
        verdict = Verdict(Result(decision="reject", reason="not_a_command"))
        if ranked:
            verdict = self._weigh(scores, ranking, first_step, log_chances)
        if verdict.result.accepted or (verdict.is_urgent and verdict.result.decision == "ask"):
            return verdict
        shortfall = scores.ctc.max(axis=1).sum() - best_unfinished
        lead = best_unfinished - ranking.best_finished
        if (
            lead > UNFINISHED_LEAD_NATS
            and shortfall < UNFINISHED_NATS + UNFINISHED_NATS_A_PHONE * n_heard
        ):
            return Verdict(verdict.result.withheld("reject", "incomplete"))
        return verdict

    def _weigh(
        self, scores: PhoneScores, ranking: Ranking, first_step: int, log_chances: float
    ) -> Verdict:
        ranked = ranking.hypotheses
        best = ranked[0].command
        measures = measure(scores, ranked)
        evidence = measures.evidence(self._verifier.statistics)
        if len(best.words) > 1:
            log_chances += PHRASE_LOG_CHANCES
        rivals = np.array([rival.score - ranked[0].score for rival in ranked[1:]])
        rival_lead = np.logaddexp.reduce(rivals)
        posterior = self._verifier.posterior(evidence, ranking.decoy_lead, rival_lead, log_chances)
        if len(ranked) == 1:  # with no rival to name, doubt about which command is doubt about any
            near_miss = posterior.near_miss + posterior.other_command
            posterior = posterior._replace(near_miss=near_miss, other_command=0.0)
        shares = np.exp(rivals - rival_lead)
        confidences = [posterior.right, *(posterior.other_command * shares).tolist()]
        candidates = tuple(
            Candidate(command.intent.name, copy.deepcopy(command.slots), command.text, round(p, 4))
            for (command, _, _), p in zip(ranked, confidences, strict=True)
        )
        start_s, end_s = (round(max(first_step + step, 0) * SCORE_S, 2) for step in measures.span)
        reported: dict[str, Any] = {
            "ncm": evidence["ncm"],
            "nbest": measures.nbest,
            "garbage": measures.garbage,
            "naverage": measures.naverage,
            "log_odds": posterior.log_odds,
        }
        result = Result(
            decision="accept",
            intent=best.intent.name,
            slots=copy.deepcopy(best.slots),
            text=best.text,
            confidence=candidates[0].confidence,
            start_s=start_s,
            end_s=end_s,
            candidates=candidates,
            measures={name: np.round(value, 3).tolist() for name, value in reported.items()},
        )
        is_urgent = bool(best.intent.urgent)
        decision, reason = decide(posterior, stakes(best), is_urgent)
        if reason is not None:
            result = result.withheld(decision, reason)
        return Verdict(result, best.can_go_on, is_urgent and decision != "reject")

    def _spot_urgent(self, scores: PhoneScores, first_step: int) -> Verdict | None:
        """A call for help inside other speech is never ignored, and never acted on unasked."""
        if self._spotter is None:
            return None
        loglik = np.column_stack([scores.ctc, scores.ctc.max(axis=1)])
        paths = viterbi.search(self._spotter.graph, loglik, 1, BEAM_NATS / 2, MAX_TOKENS).paths
        if not paths:
            return None
        columns, starts, ends = paths[0].segments.T
        is_phone = (columns != NO_PHONE) & (columns != OTHER_SPEECH)
        start, end = int(starts[is_phone][0]), int(ends[is_phone][-1])
        # Widen the span half-way to the phones on each side.
        heard, reach = scores.spikes(), 2 * SPOT_MARGIN_STEPS
        start = max(0, (start + int(heard[heard < start].max(initial=start - reach)) + 1) // 2)
        end = (end + int(heard[heard >= end].min(initial=end + reach))) // 2
        verdict = self._verify(scores.between(start, end), first_step + start, SPOT_LOG_CHANCES)
        if not verdict.is_urgent:
            return None
        return Verdict(verdict.result.withheld("ask", "needs_confirmation"), is_urgent=True)
