"""Runs the phone network, and the voice network that recorded phrases need, on log-mel frames."""

import functools
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np

from uvplugin.acoustic.features import N_MELS, POWER_FLOOR, STRIDE, Frames
from uvplugin.acoustic.phones import NO_PHONE
from uvplugin.acoustic.scores import EDGE_NATS, AcousticScores, PhoneScores, VoiceFrames
from uvplugin.acoustic.speech_span import levels
from uvplugin.model import open_network

MIN_STEPS = 40  # the shortest that the phone network was trained on; it hears nothing in much less
BLANK_NATS = 1.0  # CTC prefers the blank when in doubt, which loses short words and last sounds
FAINT_NATS = 10.0
_SILENCE = np.full((MIN_STEPS, N_MELS), np.log(POWER_FLOOR), np.float32)


_OUTPUTS = [*PhoneScores._fields, "hidden"]


class PhoneModel:
    def __init__(self, folder: Path) -> None:
        self._session = open_network(folder / "phones.onnx")

    def scores(self, log_mels: Frames) -> PhoneScores:
        return self.run(log_mels)[0]

    def run(self, log_mels: Frames) -> tuple[PhoneScores, Frames]:
        """The scores and the hidden layers of up to 30 s. Loudness does not matter."""
        feed = {"log_mels": np.ascontiguousarray(log_mels[None])}
        ctc, frames, edges, hidden = (out[0] for out in self._session.run(_OUTPUTS, feed))
        ctc[:, NO_PHONE] -= BLANK_NATS
        ctc -= np.log(np.exp(ctc).sum(axis=1, keepdims=True))
        faint = np.minimum.reduceat(faintness(log_mels), np.arange(0, len(log_mels), STRIDE))
        return PhoneScores(ctc, frames, np.column_stack([edges, faint - EDGE_NATS])), hidden


class AcousticModel:
    def __init__(self, folder: Path) -> None:
        self._folder = folder
        self._phones = PhoneModel(folder)

    @functools.cached_property
    def _voice(self) -> Any:
        return open_network(self._folder / "voice.onnx")

    def score(
        self,
        log_mels: Frames,
        first_step: int = 0,
        with_voice: bool = True,
        pauses: Sequence[range] = (),
    ) -> AcousticScores:
        """The networks skip ``pauses``, which are longer than any that they were trained on."""
        is_kept = np.ones(len(log_mels) // STRIDE, bool)
        for pause in pauses:
            is_kept[pause.start - first_step : pause.stop - first_step] = False
        if is_kept.all() or is_kept.sum() < MIN_STEPS:
            return self.forward(log_mels, first_step, with_voice)
        scores = self.forward(log_mels[is_kept.repeat(STRIDE)], first_step, with_voice)
        return scores.repeating(np.cumsum(is_kept) - 1)

    def forward(self, log_mels: Frames, first_step: int, with_voice: bool) -> AcousticScores:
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
        return AcousticScores(scores, voice, first_step - n_padding)


def faintness(log_mels: Frames) -> Frames:
    """Nats below the loudest frame where audio breaks off, as at a clip's ends; else FAINT_NATS."""
    powers = np.exp(log_mels)
    levels = np.log(powers.sum(axis=1))
    is_dead = np.zeros(2 + len(levels) + 2, bool)
    is_dead[2:-2] = (powers < 2 * POWER_FLOOR).all(axis=1)
    # The window next to digital silence lies mostly in it, so the one after that counts.
    is_beside = (is_dead[:-4] & ~is_dead[1:-3]) | (is_dead[4:] & ~is_dead[3:-1])
    is_beside[0] = is_beside[-1] = True
    return np.where(
        is_beside, np.minimum(levels.max() - levels, FAINT_NATS), np.float32(FAINT_NATS)
    )
