"""Decides when an utterance is over, from the length of the pause and what was said so far."""

import dataclasses

from uvplugin.acoustic.detector import SpeechDetector
from uvplugin.audio import SAMPLE_RATE, Samples
from uvplugin.audio.convert import Audio, Converter
from uvplugin.endpointer import MAX_STEPS, Endpointer, Utterance
from uvplugin.engine import Engine, Verdict
from uvplugin.result import Result

# The pause that ends an utterance, in 20 ms steps, after:
FINISHED_STEPS = 15  # a command that nothing can follow
OTHER_STEPS = 35  # other speech, and one-word, recorded and urgent commands, which may open more
MAY_GO_ON_STEPS = 50  # a command that a longer one begins with
INCOMPLETE_STEPS = 75  # the first part of a command
PATIENCE = 1.5  # or this many times the longest pause in any take

BLOCK_SAMPLES = 4 * SAMPLE_RATE


class Stream:
    """Results do not depend on how the audio is cut into chunks. Made by ``Recognizer.stream``."""

    def __init__(self, engine: Engine, detector: SpeechDetector, sample_rate: int) -> None:
        self._engine = engine
        self._detector = detector
        self._sample_rate = sample_rate
        self.reset()

    def reset(self) -> None:
        self._converter = Converter(self._sample_rate)
        self._endpointer = Endpointer(self._detector)
        self._n_samples = 0
        self._finished = False
        self._verdict: Verdict | None = None
        self._judged_to = 0

    @property
    def time_s(self) -> float:
        """How much audio has been consumed."""
        return round(self._n_samples / SAMPLE_RATE, 3)

    def accept(self, audio: Audio) -> list[Result]:
        """Float or int16 samples, shaped (n,) or (n, n_channels). Returns what became final."""
        self._check_open()
        return self._consume(self._converter.accept(audio))

    def finish(self) -> list[Result]:
        self._check_open()
        results = self._consume(self._converter.finish())
        if utterance := self._endpointer.utterance:
            results.append(self._close(utterance, self.time_s))
        self._finished = True
        return results

    def _check_open(self) -> None:
        if self._finished:
            raise ValueError("the stream is finished; call reset() first")

    def _consume(self, samples: Samples) -> list[Result]:
        results = []
        self._n_samples += len(samples)
        for start in range(0, len(samples), BLOCK_SAMPLES):
            for utterance in self._endpointer.steps(samples[start : start + BLOCK_SAMPLES]):
                if self._is_over(utterance):
                    results.append(self._close(utterance, self._endpointer.time_s))
                elif self._endpointer.n_steps - utterance.first_step >= MAX_STEPS:
                    utterance.cut_end, self._verdict = True, None
                    results.append(self._close(utterance, self._endpointer.time_s))
                    self._endpointer.go_on(utterance)
        return results

    def _is_over(self, utterance: Utterance) -> bool:
        pause = self._endpointer.pause_steps
        if pause < FINISHED_STEPS:
            return False
        if self._verdict and self._verdict.result.reason == "not_a_command" and pause < OTHER_STEPS:
            return False  # more speech will hardly mend it, so spare the network until it ends
        result, can_go_on, is_urgent, is_sentence = self._judge(utterance)
        if result.reason == "incomplete":
            recorded = self._engine.recorded
            taken = recorded.longest_pause_steps if recorded else 0
            return pause >= max(INCOMPLETE_STEPS, PATIENCE * taken)
        if result.decision == "reject" or is_urgent:
            return pause >= OTHER_STEPS
        if can_go_on:
            return pause >= MAY_GO_ON_STEPS
        return pause >= (FINISHED_STEPS if is_sentence else OTHER_STEPS)

    def _judge(self, utterance: Utterance) -> Verdict:
        if self._verdict is None or self._judged_to != utterance.speech_end:
            self._judged_to = utterance.speech_end
            sound = self._engine.hear(self._endpointer.log_mels(), utterance.first_step)
            self._verdict = self._engine.judge(sound, utterance)
        return self._verdict

    def _close(self, utterance: Utterance, time_s: float) -> Result:
        result = self._judge(utterance).result
        self._verdict = None
        self._endpointer.close()
        return dataclasses.replace(result, decided_s=time_s)
