"""Provides ``Recognizer``, the public class that loads intents and turns audio into results."""

import dataclasses
import logging
import os
import threading
from collections.abc import Collection, Iterable, Iterator
from pathlib import Path
from typing import Any

from uvplugin.acoustic.features import STEP_S
from uvplugin.acoustic.scores import AcousticScores
from uvplugin.adaptation.bias import adapted
from uvplugin.adaptation.corrections import (
    MAX_CORRECTIONS,
    Correction,
    checked,
    read_corrections,
    undo_correction,
    write_correction,
)
from uvplugin.adaptation.excerpt import between, excerpt
from uvplugin.audio import SAMPLE_RATE
from uvplugin.audio.convert import Audio, converted
from uvplugin.audio.files import file_blocks
from uvplugin.contexts import Contexts
from uvplugin.decision.policy import placed, revised
from uvplugin.decision.recognition import Recognition
from uvplugin.decision.selection import most_important
from uvplugin.engine import Engine
from uvplugin.enrolled.takes import SilenceError
from uvplugin.errors import InputError
from uvplugin.grammar.answers import answers
from uvplugin.grammar.intents import IntentSet
from uvplugin.grammar.label import Label
from uvplugin.grammar.loader import Assist, load_intents
from uvplugin.grammar.recordings import without_unusable_takes
from uvplugin.model_bundle import ModelBundle
from uvplugin.result import Result
from uvplugin.settings import Settings
from uvplugin.streaming.endpoint import EndpointRules
from uvplugin.streaming.recognizer import OnlineRecognizer
from uvplugin.streaming.segment_decoder import RecognizerState
from uvplugin.streaming.stream import Stream
from uvplugin.streaming.wake import WakeDetector
from uvplugin.yaml_schema.node import one_of

AnyPath = str | os.PathLike[str]

log = logging.getLogger(__name__)


class Recognizer:
    """Recognises and verifies the commands in intents files. Threads may share one.

    ``area`` is where the microphone is, for sentences that require one.
    Raises InputError if the intents or the model cannot be used.
    """

    def __init__(
        self,
        intents: AnyPath | Iterable[AnyPath],
        model: AnyPath | None = None,
        *,
        area: str | None = None,
        settings: Settings | None = None,
        assist: Assist | None = None,
        logs_notes: bool = True,
    ) -> None:
        paths = [intents] if isinstance(intents, str | os.PathLike) else intents
        self._paths = list(map(Path, paths))
        self._assist = assist
        self._bundle = ModelBundle(Path(model) if model else None)
        self._changing = threading.RLock()
        self._scores: dict[Path, AcousticScores] = {}
        self._settings = settings or Settings()
        self._logs_notes = logs_notes
        self._noted: list[str] = []
        self.area = area
        self.contexts = Contexts()
        self.reload()

    @property
    def engine(self) -> Engine:
        return self.state.engine

    @property
    def intents(self) -> frozenset[str]:
        return frozenset(self.engine.intent_set.intents)

    @property
    def urgent_intents(self) -> frozenset[str]:
        return frozenset(n for n, i in self.engine.intent_set.intents.items() if i.urgent)

    def reload(self) -> None:
        """Read the files again. Open streams go on with them; after an error, with the old ones."""
        with self._changing:
            engine, notes = self._adapted(self._load())
            engine.intent_set.notes += notes
            for note in engine.intent_set.notes:
                if self._logs_notes and note not in self._noted:
                    log.warning("%s", note)
            self._noted = engine.intent_set.notes
            state = self._state_of(engine)
            self.contexts.define(engine.intent_set.groups)
            self.state = state

    def stream(self, sample_rate: int = SAMPLE_RATE) -> Stream:
        """For audio that is pushed in as it comes."""
        return Stream(OnlineRecognizer(lambda: self.state, sample_rate), self.area)

    def listen(self, blocks: Iterable[Audio], sample_rate: int = SAMPLE_RATE) -> Iterator[Result]:
        """A result for each utterance, rejections included, as soon as it is decided."""
        for recognition in OnlineRecognizer(lambda: self.state, sample_rate).through(blocks):
            yield placed(recognition, self.area).result

    def recognize(self, clip: AnyPath | Audio, sample_rate: int = SAMPLE_RATE) -> Result:
        """One result for a file, or for float or int16 samples at ``sample_rate``.

        Raises InputError for a file that cannot be read, and ValueError for unusable samples.
        """
        if isinstance(clip, str | os.PathLike):
            result = self.recognize_blocks(file_blocks(Path(clip)))
            return dataclasses.replace(result, file=os.fspath(clip))
        return self.recognize_blocks([clip], sample_rate)

    def recognize_blocks(self, blocks: Iterable[Audio], sample_rate: int = SAMPLE_RATE) -> Result:
        """One result for a clip that comes in pieces: the one that matters most among its own."""
        return self.recognition(blocks, sample_rate).result

    def recognition(self, blocks: Iterable[Audio], sample_rate: int = SAMPLE_RATE) -> Recognition:
        """That result, with the evidence behind it."""
        stream = OnlineRecognizer(lambda: self.state, sample_rate, is_clip=True)
        best = most_important(placed(one, self.area) for one in stream.through(blocks))
        is_of_whole_clip = best.check == "two_commands" or not best.result.decided_s
        return revised(best, decided_s=stream.time_s) if is_of_whole_clip else best

    def correct(
        self,
        clip: AnyPath | Audio,
        intent: str | None,
        slots: dict[str, Any] | None = None,
        sample_rate: int = SAMPLE_RATE,
        *,
        start_s: float = 0.0,
        end_s: float | None = None,
    ) -> Correction:
        """Store a clip as having been this command, or with None no command, and learn from it.

        The phrase is looked for between ``start_s`` and ``end_s``, and only it is kept.
        ``slots`` default to those that were heard with that intent. Open streams learn too.
        """
        if intent is not None and intent not in self.intents:
            raise InputError(f"unknown intent {intent!r}; expected {one_of(intent, self.intents)}")
        if isinstance(clip, str | os.PathLike):
            name, blocks = os.fspath(clip), file_blocks(Path(clip))
        else:
            name, blocks = "the clip", converted([clip], sample_rate)
        samples = between(blocks, start_s, end_s, name)
        label = Label(intent, slots if intent and slots else {}, self.area)
        recognitions = list(OnlineRecognizer(lambda: self.state, is_clip=True).through([samples]))
        samples, recognition = excerpt(self.engine, samples, recognitions, label)
        if slots is None:
            own = [one for one in recognition.commands if one.intent.name == intent]
            said = own and (own[0].placed(self.area) or own[0])
            label = label._replace(slots=dict(said.slots) if said else {})
        try:
            samples = self._bundle.reader.analyse(samples, name).samples
        except SilenceError:
            raise
        except InputError as error:
            raise InputError(f"{error}, and found none; give its start and end") from error
        with self._changing:
            if len(read_corrections(self._paths)) >= MAX_CORRECTIONS:
                raise InputError(f"expected at most {MAX_CORRECTIONS} corrections; undo some first")
            correction = write_correction(self._paths[0], samples, label)
            self._readapt()
        return correction

    def corrections(self) -> list[Correction]:
        """Oldest first. One that cannot be read has a ``problem``."""
        return list(map(checked, read_corrections(self._paths)))

    def undo(self, correction_id: str) -> None:
        """Forget a correction, and delete its clip."""
        with self._changing:
            undo_correction(self._paths, correction_id)
            self._readapt()

    def _load(self) -> Engine:
        def build(without: Collection[Path]) -> Engine:
            intent_set = load_intents(self._paths, assist=self._assist, without_takes=without)
            return self._engine_of(intent_set)

        engine, notes = without_unusable_takes(build)
        engine.intent_set.notes += notes
        return engine

    def _engine_of(self, intent_set: IntentSet) -> Engine:
        if intent_set.answers:  # a fault in their takes must not wait for the first question
            Engine(answers(intent_set), self._bundle)
        per_hour = self._settings.false_accepts_per_hour
        return Engine(intent_set, self._bundle, self.contexts.allow, per_hour)

    def _state_of(self, engine: Engine) -> RecognizerState:
        settings, wake = self._settings, None
        if settings.wake:
            wake = WakeDetector(settings, self._bundle, engine.intent_set.pronunciations)
        taken_steps = engine.enrolled.longest_pause_steps if engine.enrolled else 0
        endpoint = EndpointRules.of(settings.pause_seconds, taken_steps)
        return RecognizerState(engine, endpoint, wake, settings.wake_seconds / STEP_S)

    def _readapt(self) -> None:
        self.state = self.state._replace(engine=self._adapted(self.engine)[0])

    def _adapted(self, engine: Engine) -> tuple[Engine, list[str]]:
        """With a note on each correction that cannot be used."""
        clips, scores, notes = [], {}, []
        for correction in read_corrections(self._paths)[-MAX_CORRECTIONS:]:
            if correction.intent not in {None, *engine.intent_set.intents}:
                continue  # renamed, perhaps: do it no harm
            try:
                scores[correction.clip] = self._scores_of(correction)
                clips.append((scores[correction.clip], correction.label))
            except InputError as error:
                cure = f"'uvplugin correct --undo {correction.id}' removes it"
                notes.append(f"{error} (that correction is left out; {cure})")
        self._scores = scores
        return adapted(engine, clips), notes

    def _scores_of(self, correction: Correction) -> AcousticScores:
        if correction.problem:
            raise InputError(correction.problem)
        clip = correction.clip  # its name follows from its content
        known = self._scores.get(clip) if clip.exists() else None
        return known or self._bundle.reader.read(clip).scores
