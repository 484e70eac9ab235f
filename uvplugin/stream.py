"""Decides when an utterance is over, from the length of the pause and what was said so far."""

import dataclasses
from collections.abc import Callable

from uvplugin.acoustic.network import SCORE_S
from uvplugin.audio import SAMPLE_RATE, Samples
from uvplugin.audio.convert import Audio, Converter
from uvplugin.endpointer import MAX_STEPS, Endpointer, Utterance
from uvplugin.engine import Engine
from uvplugin.result import Result
from uvplugin.verdict import Verdict

# The pause that ends an utterance, in 20 ms steps, after:
UNWANTED_STEPS = 10  # sound that is not to be judged; an answer may follow a prompt closely
FINISHED_STEPS = 15  # a command that nothing can follow
OTHER_STEPS = 35  # other speech, and one-word, recorded and urgent commands, which may open more
MAY_GO_ON_STEPS = 50  # a command that a longer one begins with
INCOMPLETE_STEPS = 75  # the first part of a command
PATIENCE = 1.5  # or this many times the longest pause in any take

BLOCK_SAMPLES = 4 * SAMPLE_RATE


class Verdicts:
    """Audio in, verdicts out. They do not depend on how the audio is cut into chunks.

    ``engine`` gives the one in force. Speech from a start to an end, in seconds of the stream, for
    which ``is_unwanted`` holds is passed over.
    """

    def __init__(
        self,
        engine: Callable[[], Engine],
        sample_rate: int = SAMPLE_RATE,
        is_unwanted: Callable[[float, float], bool] = lambda start_s, end_s: False,
    ) -> None:
        self._engine = engine
        self._sample_rate = sample_rate
        self._is_unwanted = is_unwanted
        self.reset()

    def reset(self) -> None:
        self._converter = Converter(self._sample_rate)
        self._endpointer = Endpointer(self._engine().bundle.detector)
        self._n_samples = 0
        self._finished = False
        self._verdict: Verdict | None = None
        self._judged_to = 0

    @property
    def time_s(self) -> float:
        """How much audio has been consumed."""
        return round(self._n_samples / SAMPLE_RATE, 3)

    @property
    def open_since_s(self) -> float | None:
        """When the speech began that has no verdict yet."""
        utterance = self._endpointer.utterance
        return utterance.speech_start * SCORE_S if utterance else None

    def accept(self, audio: Audio) -> list[Verdict]:
        self._check_open()
        return self._consume(self._converter.accept(audio))

    def finish(self) -> list[Verdict]:
        self._check_open()
        verdicts = self._consume(self._converter.finish())
        if utterance := self._endpointer.utterance:
            verdicts += self._close(utterance, self.time_s)
        self._finished = True
        return verdicts

    def _check_open(self) -> None:
        if self._finished:
            raise ValueError("the stream is finished; call reset() first")

    def _consume(self, samples: Samples) -> list[Verdict]:
        verdicts = []
        self._n_samples += len(samples)
        for start in range(0, len(samples), BLOCK_SAMPLES):
            for utterance in self._endpointer.steps(samples[start : start + BLOCK_SAMPLES]):
                if self._is_over(utterance):
                    verdicts += self._close(utterance, self._endpointer.time_s)
                elif self._endpointer.n_steps - utterance.first_step >= MAX_STEPS:
                    utterance.cut_end, self._verdict = True, None
                    verdicts += self._close(utterance, self._endpointer.time_s)
                    self._endpointer.go_on(utterance)
        return verdicts

    def _is_over(self, utterance: Utterance) -> bool:
        pause = self._endpointer.pause_steps
        if pause >= UNWANTED_STEPS and self._passes_over(utterance):
            return True
        if pause < FINISHED_STEPS:
            return False
        if self._verdict and self._verdict.result.reason == "not_a_command" and pause < OTHER_STEPS:
            return False  # more speech will hardly mend it, so spare the network until it ends
        verdict = self._judge(utterance)
        if verdict.result.reason == "incomplete":
            recorded = self._engine().recorded
            taken = recorded.longest_pause_steps if recorded else 0
            return pause >= max(INCOMPLETE_STEPS, PATIENCE * taken)
        if verdict.result.decision == "reject" or verdict.is_urgent:
            return pause >= OTHER_STEPS
        if (command := verdict.commands[0]).can_go_on:
            return pause >= MAY_GO_ON_STEPS
        return pause >= (FINISHED_STEPS if len(command.words) > 1 else OTHER_STEPS)

    def _passes_over(self, utterance: Utterance) -> bool:
        return self._is_unwanted(utterance.speech_start * SCORE_S, utterance.speech_end * SCORE_S)

    def _judge(self, utterance: Utterance) -> Verdict:
        if self._verdict is None or self._judged_to != utterance.speech_end:
            self._judged_to, engine = utterance.speech_end, self._engine()
            sound = engine.hear(self._endpointer.log_mels(), utterance.first_step)
            self._verdict = engine.judge(sound, utterance)
        return self._verdict

    def _close(self, utterance: Utterance, time_s: float) -> list[Verdict]:
        verdicts = [] if self._passes_over(utterance) else [self._judge(utterance)]
        self._verdict = None
        self._endpointer.close()
        return [
            v._replace(result=dataclasses.replace(v.result, decided_s=time_s)) for v in verdicts
        ]


class Stream:
    """Results do not depend on how the audio is cut into chunks. Made by ``Recognizer.stream``."""

    def __init__(self, verdicts: Verdicts, area: str | None) -> None:
        self._verdicts = verdicts
        self._area = area

    def reset(self) -> None:
        self._verdicts.reset()

    @property
    def time_s(self) -> float:
        """How much audio has been consumed."""
        return self._verdicts.time_s

    def accept(self, audio: Audio) -> list[Result]:
        """Float or int16 samples, shaped (n,) or (n, n_channels). Returns what became final."""
        return [verdict.placed(self._area).result for verdict in self._verdicts.accept(audio)]

    def finish(self) -> list[Result]:
        return [verdict.placed(self._area).result for verdict in self._verdicts.finish()]
