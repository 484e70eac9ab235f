"""One utterance, from features to a verdict."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from uvplugin.acoustic.features import STRIDE, Frames
from uvplugin.acoustic.model import MIN_STEPS
from uvplugin.acoustic.scores import AcousticScores
from uvplugin.adaptation import bias
from uvplugin.confidence.enrolled.commands import EnrolledCommands
from uvplugin.confidence.posterior import ScoredHypothesis
from uvplugin.decision import calibration
from uvplugin.decision.recognition import Recognition
from uvplugin.decision.thresholds import FalseAlarm, Thresholds
from uvplugin.decode.grammar import Findings, TypedCommands
from uvplugin.decode.nbest import IsActive, always
from uvplugin.grammar.command import Command
from uvplugin.grammar.intents import IntentSet, Recording
from uvplugin.grammar.label import Label
from uvplugin.model_bundle import ModelBundle
from uvplugin.result import Result
from uvplugin.vad.segmenter import OVERLAP_STEPS, Segment

# Someone who speaks up over other talk is more likely than that talk to be giving a command.
NEARER_LOG_ODDS = 2.0


class Lessons(NamedTuple):
    """What corrections have changed."""

    recorded: EnrolledCommands | None
    shifts: dict[bias.Key, float]


class Engine:
    def __init__(
        self,
        intent_set: IntentSet,
        bundle: ModelBundle,
        is_active: IsActive = always,
        false_accepts_per_hour: float | None = None,
    ) -> None:
        """A vocabulary that is listened for only briefly needs no budget."""
        self.intent_set = intent_set
        self.bundle = bundle
        self._is_active = is_active
        self.typed = TypedCommands(intent_set, bundle.verifier, is_active)
        self.recordings = self.typed.recordings
        self.has_urgent = bool(self.typed.spotter or self.typed.call_spotter)
        self.has_calls = any(intent.call for intent in intent_set.intents.values())
        self.recorded = None
        if self.recordings:
            words = list(map(bundle.words.word, self.recordings))
            self.recorded = EnrolledCommands(
                self.typed, words, bundle.voice_verifier, bundle.verifier.statistics
            )
        self._lessons = Lessons(self.recorded, {})
        self.thresholds = Thresholds()
        self.hits: list[FalseAlarm] = []
        if false_accepts_per_hour:
            self.hits = calibration.hits(intent_set, self.typed, bundle)
            self.thresholds = Thresholds.within(false_accepts_per_hour, self.hits)

    def teach(self, clips: Sequence[tuple[AcousticScores, Label]]) -> None:
        """Learn from these clips alone, each with what it was."""
        if self.recorded:  # the takes outrank a label that contradicts them
            clips = [clip for clip in clips if not self.recorded.is_take_of_another(*clip)]
        plain = Lessons(self.recorded and self.recorded.taught(clips), {})
        believed = ((self._find(scores, plain).hypotheses, label) for scores, label in clips)
        self._lessons = plain._replace(shifts=bias.shifts(believed))

    def score(
        self, log_mels: Frames, first_step: int, pauses: Sequence[range] = ()
    ) -> AcousticScores:
        """The networks are spared ``pauses``, which are longer than they were trained on."""
        with_voice = bool(self.recorded or self.intent_set.answers)
        is_kept = np.ones(len(log_mels) // STRIDE, bool)
        for pause in pauses:
            is_kept[pause.start - first_step : pause.stop - first_step] = False
        if is_kept.all() or is_kept.sum() < MIN_STEPS:
            return self.bundle.acoustic_model.score(log_mels, first_step, with_voice)
        scores = self.bundle.acoustic_model.score(
            log_mels[is_kept.repeat(STRIDE)], first_step, with_voice
        )
        return scores.repeating(np.cumsum(is_kept) - 1)

    def judge(self, scores: AcousticScores, utterance: Segment) -> Recognition:
        return self._judge(scores, utterance)._replace(evidence=(scores, utterance))

    def spot(self, scores: AcousticScores) -> Recognition | None:
        """An urgent command inside other speech is never ignored, and never acted on unasked."""
        spotters = [self.typed.spot_call, self.typed.spot_urgent]
        if scores.voice and self._lessons.recorded:
            spotters.append(self._lessons.recorded.spot_urgent)
        return next(filter(None, (self._spot(spotter(scores)) for spotter in spotters)), None)

    def rivals(
        self, scores: AcousticScores, recording: Recording, log_odds: float
    ) -> list[Command]:
        """What a take of ``recording`` could pass for, if that were not there."""
        assert self.recorded is not None
        own = self.typed.alone(recording)
        return [
            hypothesis.command
            for hypothesis in self.typed.find(scores).hypotheses
            + self.recorded.others(scores, recording)
            if hypothesis.log_odds > log_odds
            and not (own and own.meaning == hypothesis.command.meaning)
        ]

    def _judge(self, scores: AcousticScores, utterance: Segment) -> Recognition:
        heard = scores.phones.spikes()
        hypotheses, is_incomplete = self._find(scores, self._lessons)
        if utterance.is_nearer:
            hypotheses = [
                b._replace(log_odds=b.log_odds + NEARER_LOG_ODDS * (not b.command.intent.urgent))
                for b in hypotheses
            ]
        recognition = Recognition.of(self._in_context(hypotheses), self.thresholds)
        is_doubtful = recognition.result.decision == "ask" and recognition.check != "confirm"
        if is_doubtful and (call := self._spot(self.typed.spot_call(scores))):
            is_clearer = call.result.confidence > recognition.result.confidence
            return call if is_clearer or not recognition.is_call else recognition
        if recognition.is_urgent:
            return recognition
        clear = OVERLAP_STEPS // 2
        if len(heard) and (
            (utterance.cut_start and heard[0] < clear)
            or (utterance.cut_end and heard[-1] >= len(scores.phones.ctc) - clear)
        ):
            recognition = recognition.withheld("reject", "not_a_command", "cut")
        elif is_incomplete and not recognition.result.accepted:
            recognition = recognition.withheld("reject", "incomplete", "unfinished")
        if recognition.result.decision != "reject":
            return recognition
        if not len(heard) and not is_incomplete:
            recognition = Recognition(Result(decision="reject", reason="no_speech"))
        return self.spot(scores) or recognition

    def _spot(self, hypotheses: list[ScoredHypothesis]) -> Recognition | None:
        if not (
            recognition := Recognition.of(hypotheses, self.thresholds, is_spotted=True)
        ).is_urgent:
            return None
        return recognition.withheld("ask", "needs_confirmation", "spotted")

    def _find(self, scores: AcousticScores, lessons: Lessons) -> Findings:
        found = [self.typed.find(scores)]
        if lessons.recorded and scores.voice:  # a reload may have brought the first recording
            found.append(lessons.recorded.find(scores, needs_guess=not found[0].hypotheses))
        hypotheses = [
            b._replace(log_odds=b.log_odds + lessons.shifts.get(bias.key(b.command), 0.0))
            for findings in found
            for b in findings.hypotheses
        ]
        return Findings(hypotheses, any(findings.is_incomplete for findings in found))

    def _in_context(self, hypotheses: list[ScoredHypothesis]) -> list[ScoredHypothesis]:
        """A command that is switched off counts as other speech, so it cannot pass for its twin."""
        active = [
            hypothesis for hypothesis in hypotheses if self._is_active(hypothesis.command.intent)
        ]
        if all(hypothesis.measures is None for hypothesis in active):
            return []
        texts = {hypothesis.command.text for hypothesis in active}
        other = np.logaddexp.reduce(
            [0.0, *(b.log_odds for b in hypotheses if b.command.text not in texts)]
        )
        return [hypothesis._replace(log_odds=hypothesis.log_odds - other) for hypothesis in active]
