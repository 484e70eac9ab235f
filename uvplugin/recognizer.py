"""The public entry: intents in, results out."""

import contextlib
import dataclasses
import os
import threading
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any

import numpy as np

from uvplugin.acoustic.detector import SpeechDetector
from uvplugin.audio import SAMPLE_RATE, Samples
from uvplugin.audio.convert import Audio, converted
from uvplugin.audio.files import file_blocks
from uvplugin.corrections import (
    MAX_CORRECTIONS,
    Correction,
    read_corrections,
    undo_correction,
    write_correction,
)
from uvplugin.engine import Engine
from uvplugin.errors import InputError
from uvplugin.grammar.compiler import meaning_of
from uvplugin.grammar.loader import load_vocabulary
from uvplugin.model import PACKAGED
from uvplugin.result import Result
from uvplugin.stream import Stream
from uvplugin.voice.takes import MARGIN_S, MAX_FILE_S, SilenceError, TakeReader, read_clip
from uvplugin.yamlfile import one_of

AnyPath = str | os.PathLike[str]


class Recognizer:
    """Recognises and verifies the commands in intents files. Threads may share one.

    Raises InputError if the intents or the model cannot be used.
    """

    def __init__(self, intents: AnyPath | Iterable[AnyPath], model: AnyPath | None = None) -> None:
        paths = [intents] if isinstance(intents, str | os.PathLike) else intents
        self._paths = list(map(Path, paths))
        vocabulary = load_vocabulary(self._paths)
        self.intents = frozenset(vocabulary.intents)
        self.urgent_intents = frozenset(n for n, i in vocabulary.intents.items() if i.urgent)
        self._detector = SpeechDetector()
        self._engine = Engine(vocabulary, Path(model or PACKAGED), self._detector)
        self._reader = TakeReader(self._engine.networks, self._detector)
        self._correcting = threading.Lock()
        self._learn()

    def stream(self, sample_rate: int = SAMPLE_RATE) -> Stream:
        """For audio that is pushed in as it comes."""
        return Stream(self._engine, self._detector, sample_rate)

    def listen(self, blocks: Iterable[Audio], sample_rate: int = SAMPLE_RATE) -> Iterator[Result]:
        """A result for each utterance, rejections included, as soon as it is decided."""
        stream = self.stream(sample_rate)
        for block in blocks:
            yield from stream.accept(block)
        yield from stream.finish()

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
        stream = self.stream(sample_rate)
        results = [result for block in blocks for result in stream.accept(block)] + stream.finish()
        nothing = Result(decision="reject", reason="no_speech", decided_s=stream.time_s)
        best = max(results, key=self._importance, default=nothing)
        rivals = [
            result.candidates[0]
            for result in results
            if result.accepted and not result.candidates[0].means(best.candidates[0])
        ]
        if not rivals or best.intent in self.urgent_intents:
            return best
        return dataclasses.replace(
            best.withheld("ask", "ambiguous"),
            candidates=(best.candidates[0], rivals[0]),
            decided_s=stream.time_s,
        )

    def correct(
        self,
        clip: AnyPath | Audio,
        intent: str | None,
        slots: dict[str, Any] | None = None,
        sample_rate: int = SAMPLE_RATE,
    ) -> Correction:
        """Store a clip as having been this command, or with None no command, and learn from it.

        ``slots`` default to those that were heard with that intent. Open streams learn too.
        """
        if intent is not None and intent not in self.intents:
            raise InputError(f"unknown intent {intent!r}; expected {one_of(intent, self.intents)}")
        if isinstance(clip, str | os.PathLike):
            name, samples = os.fspath(clip), read_clip(Path(clip))
        else:
            name, samples = "the clip", np.concatenate(list(converted([clip], sample_rate)))
        result = self.recognize(samples)
        if slots is None:
            slots = next((c.slots for c in result.candidates if c.intent == intent), {})
        if result.decision != "reject" and len(samples) <= MAX_FILE_S * SAMPLE_RATE:
            samples = _around(samples, result)  # the other talk in a clip is not kept
        samples = self._reader.analyse(samples, name).samples
        with self._correcting:
            if len(self.corrections()) >= MAX_CORRECTIONS:
                raise InputError(f"expected at most {MAX_CORRECTIONS} corrections; undo some first")
            correction = write_correction(self._paths[0], samples, intent, slots if intent else {})
            self._learn()
        return correction

    def corrections(self) -> list[Correction]:
        """Oldest first."""
        return read_corrections(self._paths)

    def undo(self, correction_id: str) -> None:
        """Forget a correction, and delete its clip."""
        with self._correcting:
            undo_correction(self._paths, correction_id)
            self._learn()

    def _learn(self) -> None:
        clips = []
        for correction in self.corrections()[-MAX_CORRECTIONS:]:
            if correction.intent not in {None, *self.intents}:  # renamed, perhaps: do it no harm
                continue
            meaning = correction.intent and meaning_of(correction.intent, correction.slots)
            with contextlib.suppress(SilenceError):  # another model may hear nothing in it
                clips.append((self._reader.read(correction.clip).sound, meaning))
        self._engine.teach(clips)

    def _importance(self, result: Result) -> tuple[bool, bool, bool, bool, float]:
        is_urgent = result.intent in self.urgent_intents
        is_speech = result.reason != "no_speech"
        return is_urgent, result.accepted, result.decision == "ask", is_speech, result.confidence


def _around(samples: Samples, result: Result) -> Samples:
    assert result.start_s is not None and result.end_s is not None
    start_s, end_s = max(result.start_s - MARGIN_S, 0), result.end_s + MARGIN_S
    return samples[round(start_s * SAMPLE_RATE) : round(end_s * SAMPLE_RATE)]
