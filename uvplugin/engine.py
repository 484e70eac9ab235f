"""One utterance, from features to a verdict."""

import copy
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np

from uvplugin.acoustic.detector import SpeechDetector
from uvplugin.acoustic.features import Frames
from uvplugin.acoustic.network import SCORE_S
from uvplugin.acoustic.sound import Networks, Sound
from uvplugin.endpointer import OVERLAP_STEPS, Utterance
from uvplugin.grammar.compiler import Command
from uvplugin.grammar.intents import Recording, Vocabulary
from uvplugin.result import Candidate, Result
from uvplugin.typed import Findings, TypedCommands
from uvplugin.verify import shifts
from uvplugin.verify.bayes import Verifier
from uvplugin.verify.beliefs import Belief, posterior
from uvplugin.verify.decision import decide
from uvplugin.verify.risk import stakes
from uvplugin.voice.cache import WordCache
from uvplugin.voice.recorded import RecordedCommands
from uvplugin.voice.takes import TakeReader
from uvplugin.voice.verifier import VoiceVerifier


class Verdict(NamedTuple):
    result: Result
    can_go_on: bool = False
    is_urgent: bool = False
    is_sentence: bool = False  # of several words


class Lessons(NamedTuple):
    """What corrections have changed."""

    recorded: RecordedCommands | None
    shifts: dict[shifts.Key, float]


class Engine:
    def __init__(self, vocabulary: Vocabulary, model: Path, detector: SpeechDetector) -> None:
        self.networks = Networks(model)
        verifier = Verifier.load(model)
        self._typed = TypedCommands(vocabulary, verifier)
        self.recordings = self._typed.recordings
        self.recorded = None
        if self.recordings:
            cache = WordCache(TakeReader(self.networks, detector), model)
            words = [cache.word(recording) for recording in self.recordings]
            self.recorded = RecordedCommands(
                self._typed, words, VoiceVerifier.load(model), verifier.statistics
            )
        self._lessons = Lessons(self.recorded, {})

    def teach(self, clips: Sequence[tuple[Sound, str | None]]) -> None:
        """Learn from these clips alone, each with the meaning that it had, or None."""
        if self.recorded:  # the takes outrank a label that contradicts them
            clips = [clip for clip in clips if not self.recorded.is_take_of_another(*clip)]
        plain = Lessons(self.recorded and self.recorded.taught(clips), {})
        believed = ((self._find(sound, plain).beliefs, meaning) for sound, meaning in clips)
        self._lessons = plain._replace(shifts=shifts.shifts(believed))

    def hear(self, log_mels: Frames, first_step: int) -> Sound:
        return self.networks.hear(log_mels, first_step, with_voice=self.recorded is not None)

    def judge(self, sound: Sound, utterance: Utterance) -> Verdict:
        lessons, heard = self._lessons, sound.phones.spikes()
        beliefs, is_incomplete = self._find(sound, lessons)
        verdict = _verdict(beliefs)
        if verdict.is_urgent:
            return verdict
        clear = OVERLAP_STEPS // 2
        if len(heard) and (
            (utterance.cut_start and heard[0] < clear)
            or (utterance.cut_end and heard[-1] >= len(sound.phones.ctc) - clear)
        ):
            verdict = Verdict(verdict.result.withheld("reject", "not_a_command"))
        elif is_incomplete and not verdict.result.accepted:
            verdict = Verdict(verdict.result.withheld("reject", "incomplete"))
        if verdict.result.decision != "reject":
            return verdict
        if not len(heard) and not is_incomplete:
            verdict = Verdict(Result(decision="reject", reason="no_speech"))
        return self._spot_urgent(sound, lessons) or verdict

    def rivals(self, sound: Sound, recording: Recording, log_odds: float) -> list[Command]:
        """What a take of ``recording`` could pass for, if that were not there."""
        assert self.recorded is not None
        own = self._typed.alone(recording)
        return [
            belief.command
            for belief in self._typed.find(sound).beliefs + self.recorded.others(sound, recording)
            if belief.log_odds > log_odds and not (own and own.meaning == belief.command.meaning)
        ]

    def _find(self, sound: Sound, lessons: Lessons) -> Findings:
        found = [self._typed.find(sound)]
        if lessons.recorded:
            found.append(lessons.recorded.find(sound, needs_guess=not found[0].beliefs))
        beliefs = [
            b._replace(log_odds=b.log_odds + lessons.shifts.get(shifts.key(b.command), 0.0))
            for findings in found
            for b in findings.beliefs
        ]
        return Findings(beliefs, any(findings.is_incomplete for findings in found))

    def _spot_urgent(self, sound: Sound, lessons: Lessons) -> Verdict | None:
        """A call for help inside other speech is never ignored, and never acted on unasked."""
        for kind in (self._typed, lessons.recorded):
            if kind and (verdict := _verdict(kind.spot_urgent(sound))).is_urgent:
                return Verdict(verdict.result.withheld("ask", "needs_confirmation"), is_urgent=True)
        return None


def _verdict(beliefs: Sequence[Belief]) -> Verdict:
    if not beliefs:
        return Verdict(Result(decision="reject", reason="not_a_command"))
    ranked, probabilities, no_command, log_odds = posterior(beliefs)
    candidates = tuple(
        Candidate(command.intent.name, copy.deepcopy(command.slots), command.text, round(p, 4))
        for (command, *_), p in zip(ranked, probabilities, strict=True)
    )
    best, _, span, measures = ranked[0]
    start_s, end_s = (round(max(step, 0) * SCORE_S, 2) for step in span)
    reported = (measures or {}) | {"log_odds": log_odds}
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
    decision, reason = decide(probabilities[0], no_command, stakes(best), is_urgent)
    if reason is not None:
        result = result.withheld(decision, reason)
    is_urgent &= decision != "reject"
    return Verdict(result, best.can_go_on, is_urgent, len(best.words) > 1)
