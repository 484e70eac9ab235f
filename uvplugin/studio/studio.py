"""Carries out what the page asks for. It only watches: no command goes to a host."""

import threading
from collections.abc import Iterator
from typing import Any

from uvplugin.adaptation.corrections import remove_leftovers
from uvplugin.config import Config
from uvplugin.decision.recognition import Recognition
from uvplugin.diagnostics.explanation import explain
from uvplugin.diagnostics.findings import Review
from uvplugin.diagnostics.picture import picture
from uvplugin.diagnostics.simulate import as_if_said, is_exact
from uvplugin.diagnostics.takes import about_take, after_takes, before_takes
from uvplugin.enrolled.files import Phrase, take_number
from uvplugin.errors import InputError
from uvplugin.grammar.command import describe_command
from uvplugin.service import sources
from uvplugin.service.reloading import ReloadingRecognizer
from uvplugin.service.setup import assist_for
from uvplugin.studio.editing import Editing
from uvplugin.studio.listening import Listening, RecentResult
from uvplugin.util.health import Health

Json = dict[str, Any]


class Studio:
    def __init__(self, config: Config, source: str | None) -> None:
        self._intents, self._assist, self._health = config.intents, assist_for(config), Health()
        remove_leftovers(config.intents)
        self.recognizer = ReloadingRecognizer(
            config.intents,
            config.model,
            self._health,
            config.area,
            self._assist,
            config.settings,
            may_be_empty=True,
        )
        self.editing = Editing(config.intents, self._assist)
        blocks = sources.blocks(source, config.microphone, self._health)
        self.listening = Listening(self.recognizer, self._health, blocks)
        self._drawing = threading.Lock()

    def close(self) -> None:
        self.listening.close()
        self.recognizer.close()

    def state(self, since: int) -> Json:
        self._health.forget_passed()
        decisions = self.listening.decisions()
        return {
            "is_listening": self.listening.is_on,
            "is_recording": self.listening.is_recording,
            "level_db": self.listening.level_db,
            "problems": self._health.lines,
            "kept": [one.number for one in decisions],
            "decisions": [
                {"number": one.number, "time": one.time} | self._worded(one.recognition)
                for one in decisions
                if one.number > since
            ],
        }

    def decision(self, number: int) -> RecentResult:
        for decision in self.listening.decisions():
            if decision.number == number:
                return decision
        raise InputError("that sound is no longer kept")

    def picture(self, number: int) -> bytes:
        samples = self.decision(number).samples
        recognition = self.recognizer.recognition([samples])
        explanation = explain(recognition, self.recognizer.engine.bundle.verifier.statistics)
        with self._drawing:  # matplotlib's settings are global
            return picture(samples, recognition.result, explanation)

    def try_text(self, text: str) -> Json:
        return self._worded(as_if_said(self.recognizer.engine, text, self.recognizer.area))

    def findings(self) -> list[Json]:
        return [finding._asdict() for finding in Review(self.recognizer.engine).findings()]

    def correct(self, number: int, was: int | str | None) -> str:
        """It was the candidate of this rank, or this command, or none. Returns that, in words."""
        decision = self.decision(number)
        intent: str | None = None
        slots: Json | None = None  # as they were heard
        if isinstance(was, str) and was.strip() in self.recognizer.intents:
            intent = was.strip()
        elif isinstance(was, str):
            intent, slots = self._meaning(was)
        elif was is not None:
            if not 0 <= was < len(decision.recognition.result.candidates):
                raise InputError("there is no such candidate")
            candidate = decision.recognition.result.candidates[was]
            intent, slots = candidate.intent, candidate.slots
        return self.recognizer.correct(decision.samples, intent, slots).was

    def stored(self) -> Json:
        return {
            "intents": sorted(self.recognizer.intents),
            "corrections": [
                {"id": c.id, "time": c.time, "was": c.was, "problem": c.problem}
                for c in self.recognizer.corrections()
            ],
            "phrases": [
                {
                    "id": phrase.folder.name,
                    "command": describe_command(phrase.name, phrase.slots),
                    "text": phrase.text,
                    "takes": list(filter(None, map(take_number, phrase.takes))),
                }
                for phrase in self._phrases()
            ],
        }

    def record(self, command: str, text: str) -> Json:
        """One more take. ``command`` may also be the name for a new intent."""
        try:
            intent, slots = self._meaning(command)
        except InputError:
            if not (intent := command.strip()).isidentifier():
                raise
            slots = {}
        if None in slots.values():
            raise InputError(f"{command!r} needs an area; name it, or set 'area' in config.yaml")
        phrase = Phrase(self._intents[0], intent, slots, None, text.strip() or None)
        notes = list(before_takes(phrase, self._intents, self._assist))
        bundle = self.recognizer.engine.bundle
        take = bundle.reader.analyse(self.listening.record(), "that take")
        path = phrase.add(take.samples)
        notes += about_take(path, take)
        notes += after_takes(phrase, {path: take}, self._intents, self._assist, bundle)
        self.recognizer.refresh()
        return {
            "command": describe_command(intent, slots),
            "n_takes": len(phrase.takes),
            "notes": notes,
        }

    def remove_take(self, name: str, number: int) -> None:
        if not (found := [one for one in self._phrases() if one.folder.name == name]):
            raise InputError("there is no such phrase")
        found[0].remove(number)
        self.recognizer.refresh()

    def _phrases(self) -> Iterator[Phrase]:
        """Those that were enrolled as whole commands. Others are the user's to edit."""
        for meaning, recording in self.recognizer.engine.intent_set.recorded_meanings():
            for text in (None, recording.text) if meaning["intent"] else ():
                phrase = Phrase(self._intents[0], meaning["intent"], meaning["slots"], None, text)
                if phrase.folder.resolve() == recording.takes[0].parent.resolve():
                    yield phrase

    def _meaning(self, command: str) -> tuple[str, Json]:
        """Of an intent's name, or of a sentence."""
        if (name := command.strip()) in self.recognizer.intents:
            return name, {}
        recognition = as_if_said(self.recognizer.engine, command, self.recognizer.area)
        is_command = recognition.check in ("passed", "confirm", "budget", "area")
        if not (is_command and is_exact(recognition)):
            raise InputError(f"{command!r} is none of the commands; expected a sentence or a name")
        return recognition.command.intent.name, recognition.result.candidates[0].slots

    def _worded(self, recognition: Recognition) -> Json:
        explanation = explain(recognition, self.recognizer.engine.bundle.verifier.statistics)
        return {
            "decision": recognition.result.decision,
            "lines": explanation.lines,
            "candidates": [candidate.text for candidate in recognition.result.candidates],
        }
