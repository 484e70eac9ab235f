"""One utterance, from features to a verdict."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from uvplugin import rehearsal
from uvplugin.acoustic.endpointer import OVERLAP_STEPS, Utterance
from uvplugin.acoustic.features import Frames
from uvplugin.acoustic.network import STRIDE
from uvplugin.acoustic.sound import MIN_STEPS, Sound
from uvplugin.bundle import Bundle
from uvplugin.grammar.command import Command
from uvplugin.grammar.intents import Recording, Vocabulary
from uvplugin.ranking import IsActive, always
from uvplugin.result import Result
from uvplugin.typed import Findings, TypedCommands
from uvplugin.verdict import Verdict
from uvplugin.verify import shifts
from uvplugin.verify.beliefs import Belief
from uvplugin.verify.budget import Bars, Hit
from uvplugin.verify.label import Label
from uvplugin.voice.recorded import RecordedCommands

# Someone who speaks up over other talk is more likely than that talk to be giving a command.
NEARER_LOG_ODDS = 2.0


class Lessons(NamedTuple):
    """What corrections have changed."""

    recorded: RecordedCommands | None
    shifts: dict[shifts.Key, float]


class Engine:
    def __init__(
        self,
        vocabulary: Vocabulary,
        bundle: Bundle,
        is_active: IsActive = always,
        false_accepts_per_hour: float | None = None,
    ) -> None:
        """A vocabulary that is listened for only briefly needs no budget."""
        self.vocabulary = vocabulary
        self.bundle = bundle
        self._is_active = is_active
        self.typed = TypedCommands(vocabulary, bundle.verifier, is_active)
        self.recordings = self.typed.recordings
        self.has_urgent = bool(self.typed.spotter or self.typed.call_spotter)
        self.has_calls = any(intent.call for intent in vocabulary.intents.values())
        self.recorded = None
        if self.recordings:
            words = list(map(bundle.words.word, self.recordings))
            self.recorded = RecordedCommands(
                self.typed, words, bundle.voice_verifier, bundle.verifier.statistics
            )
        self._lessons = Lessons(self.recorded, {})
        self.bars = Bars()
        self.hits: list[Hit] = []
        if false_accepts_per_hour:
            self.hits = rehearsal.hits(vocabulary, self.typed, bundle)
            self.bars = Bars.within(false_accepts_per_hour, self.hits)

    def teach(self, clips: Sequence[tuple[Sound, Label]]) -> None:
        """Learn from these clips alone, each with what it was."""
        if self.recorded:  # the takes outrank a label that contradicts them
            clips = [clip for clip in clips if not self.recorded.is_take_of_another(*clip)]
        plain = Lessons(self.recorded and self.recorded.taught(clips), {})
        believed = ((self._find(sound, plain).beliefs, label) for sound, label in clips)
        self._lessons = plain._replace(shifts=shifts.shifts(believed))

    def hear(self, log_mels: Frames, first_step: int, pauses: Sequence[range] = ()) -> Sound:
        """The networks are spared ``pauses``, which are longer than they were trained on."""
        with_voice = bool(self.recorded or self.vocabulary.answers)
        is_kept = np.ones(len(log_mels) // STRIDE, bool)
        for pause in pauses:
            is_kept[pause.start - first_step : pause.stop - first_step] = False
        if is_kept.all() or is_kept.sum() < MIN_STEPS:
            return self.bundle.networks.hear(log_mels, first_step, with_voice)
        sound = self.bundle.networks.hear(log_mels[is_kept.repeat(STRIDE)], first_step, with_voice)
        return sound.repeating(np.cumsum(is_kept) - 1)

    def judge(self, sound: Sound, utterance: Utterance) -> Verdict:
        return self._judge(sound, utterance)._replace(evidence=(sound, utterance))

    def spot(self, sound: Sound) -> Verdict | None:
        """An urgent command inside other speech is never ignored, and never acted on unasked."""
        spotters = [self.typed.spot_call, self.typed.spot_urgent]
        if sound.voice and self._lessons.recorded:
            spotters.append(self._lessons.recorded.spot_urgent)
        return next(filter(None, (self._spot(spotter(sound)) for spotter in spotters)), None)

    def rivals(self, sound: Sound, recording: Recording, log_odds: float) -> list[Command]:
        """What a take of ``recording`` could pass for, if that were not there."""
        assert self.recorded is not None
        own = self.typed.alone(recording)
        return [
            belief.command
            for belief in self.typed.find(sound).beliefs + self.recorded.others(sound, recording)
            if belief.log_odds > log_odds and not (own and own.meaning == belief.command.meaning)
        ]

    def _judge(self, sound: Sound, utterance: Utterance) -> Verdict:
        heard = sound.phones.spikes()
        beliefs, is_incomplete = self._find(sound, self._lessons)
        if utterance.is_nearer:
            beliefs = [
                b._replace(log_odds=b.log_odds + NEARER_LOG_ODDS * (not b.command.intent.urgent))
                for b in beliefs
            ]
        verdict = Verdict.of(self._in_context(beliefs), self.bars)
        is_doubtful = verdict.result.decision == "ask" and verdict.check != "confirm"
        if is_doubtful and (call := self._spot(self.typed.spot_call(sound))):
            is_clearer = call.result.confidence > verdict.result.confidence
            return call if is_clearer or not verdict.is_call else verdict
        if verdict.is_urgent:
            return verdict
        clear = OVERLAP_STEPS // 2
        if len(heard) and (
            (utterance.cut_start and heard[0] < clear)
            or (utterance.cut_end and heard[-1] >= len(sound.phones.ctc) - clear)
        ):
            verdict = verdict.withheld("reject", "not_a_command", "cut")
        elif is_incomplete and not verdict.result.accepted:
            verdict = verdict.withheld("reject", "incomplete", "unfinished")
        if verdict.result.decision != "reject":
            return verdict
        if not len(heard) and not is_incomplete:
            verdict = Verdict(Result(decision="reject", reason="no_speech"))
        return self.spot(sound) or verdict

    def _spot(self, beliefs: list[Belief]) -> Verdict | None:
        if not (verdict := Verdict.of(beliefs, self.bars, is_spotted=True)).is_urgent:
            return None
        return verdict.withheld("ask", "needs_confirmation", "spotted")

    def _find(self, sound: Sound, lessons: Lessons) -> Findings:
        found = [self.typed.find(sound)]
        if lessons.recorded and sound.voice:  # a reload may have brought the first recording
            found.append(lessons.recorded.find(sound, needs_guess=not found[0].beliefs))
        beliefs = [
            b._replace(log_odds=b.log_odds + lessons.shifts.get(shifts.key(b.command), 0.0))
            for findings in found
            for b in findings.beliefs
        ]
        return Findings(beliefs, any(findings.is_incomplete for findings in found))

    def _in_context(self, beliefs: list[Belief]) -> list[Belief]:
        """A command that is switched off counts as other speech, so it cannot pass for its twin."""
        active = [belief for belief in beliefs if self._is_active(belief.command.intent)]
        if all(belief.measures is None for belief in active):
            return []
        texts = {belief.command.text for belief in active}
        other = np.logaddexp.reduce(
            [0.0, *(b.log_odds for b in beliefs if b.command.text not in texts)]
        )
        return [belief._replace(log_odds=belief.log_odds - other) for belief in active]
