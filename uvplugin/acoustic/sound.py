"""Everything that the networks make of one utterance."""

import functools
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from uvplugin.acoustic.features import N_MELS, POWER_FLOOR, Frames
from uvplugin.acoustic.network import STRIDE, PhoneModel, PhoneScores
from uvplugin.acoustic.speech_span import levels
from uvplugin.model import open_network

MIN_STEPS = 40  # the shortest that the phone network was trained on; it hears nothing in much less
SHARPNESS = 20.0
_SILENCE = np.full((MIN_STEPS, N_MELS), np.log(POWER_FLOOR), np.float32)


class VoiceFrames(NamedTuple):
    """For each step. A state whose mean is ``m`` scores ``SHARPNESS * (directions @ m - 1)``."""

    directions: Frames  # unit vectors that say which sound it is, in any language and any room
    clarity: Frames  # 0 to 2; low where noise hides the sound
    silence: Frames  # the scores of the garbage model's two states
    garbage: Frames
    semitones: Frames
    voicing: Frames  # the probability that the step is voiced at that pitch
    levels: Frames  # nats below the loudest step

    @property
    def garbage_score(self) -> float:
        return float(np.maximum(self.silence, self.garbage).sum())

    def between(self, start: int, end: int) -> "VoiceFrames":
        return VoiceFrames(*(values[start:end] for values in self))


class Sound(NamedTuple):
    phones: PhoneScores
    voice: VoiceFrames | None = None
    first_step: int = 0  # in the stream

    def between(self, start: int, end: int) -> "Sound":
        voice = self.voice and self.voice.between(start, end)
        return Sound(self.phones.between(start, end), voice, self.first_step + start)

    def spliced(self, later: "Sound", start: int, seam: int) -> "Sound":
        """This from the stream's step ``start``, and ``later`` from the step ``seam``."""
        old = self.between(start - self.first_step, seam - self.first_step)
        new = later.between(seam - later.first_step, len(later.phones.ctc))
        phones = PhoneScores._make(map(np.concatenate, zip(old.phones, new.phones, strict=True)))
        voice = None
        if old.voice and new.voice:
            voice = VoiceFrames._make(map(np.concatenate, zip(old.voice, new.voice, strict=True)))
        return Sound(phones, voice, start)

    def repeating(self, steps: NDArray[np.intp]) -> "Sound":
        voice = self.voice and VoiceFrames(*(values[steps] for values in self.voice))
        return Sound(PhoneScores(*(rows[steps] for rows in self.phones)), voice, self.first_step)


class Networks:
    def __init__(self, folder: Path) -> None:
        self._folder = folder
        self._phones = PhoneModel(folder)

    @functools.cached_property
    def _voice(self) -> Any:
        return open_network(self._folder / "voice.onnx")

    def hear(self, log_mels: Frames, first_step: int = 0, with_voice: bool = True) -> Sound:
        n_steps = len(log_mels) // STRIDE
        n_padding = max(0, MIN_STEPS - n_steps) // 2
        padding = _SILENCE[: STRIDE * n_padding]
        log_mels = np.concatenate([padding, log_mels[: STRIDE * n_steps], padding])
        scores, hidden = self._phones.run(log_mels)
        voice = None
        if with_voice:
            outputs = self._voice.run(None, {"log_mels": log_mels[None], "hidden": hidden[None]})
            voice = VoiceFrames._make(
                [*(output[0] for output in outputs), levels(log_mels, scores)]
            )
        return Sound(scores, voice, first_step - n_padding)
