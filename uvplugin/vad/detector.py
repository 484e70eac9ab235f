"""Detects speech, which spares the phone network all silence and most noise."""

from typing import NamedTuple

import numpy as np

from uvplugin.acoustic.features import STRIDE, Frames
from uvplugin.model import PACKAGED, open_network

N_STATE = 64
DELAY_STEPS = 3  # each answer is about the sound this many 20 ms steps earlier

# The small network takes some voices for music. So whatever stands far above the quietest recent
# moment for DELAY_STEPS counts as speech too.
VOICE_BANDS = slice(4, 60)  # about 200 Hz to 3.6 kHz
FLOOR_STEPS = 75
LOWEST_FLOOR = -11.0  # the log power of a quiet microphone; digital silence says nothing
OPENING_STEPS = 20
LOUD_NATS = 5.3  # 23 dB


class DetectorState(NamedTuple):
    network: Frames
    levels: Frames  # of the last FLOOR_STEPS - 1 steps


class SpeechDetector:
    def __init__(self) -> None:
        self._session = open_network(PACKAGED / "detector.onnx")

    @staticmethod
    def new_state() -> DetectorState:
        # A trimmed clip begins in mid-word, so for its first moments silence counts as recent.
        unheard = np.full(FLOOR_STEPS - 1, np.inf, np.float32)
        unheard[:OPENING_STEPS] = LOWEST_FLOOR
        return DetectorState(np.zeros((1, 1, N_STATE), np.float32), unheard)

    def detect(
        self, log_mels: Frames, state: DetectorState
    ) -> tuple[Frames, Frames, DetectorState]:
        """For each pair of frames the log odds of speech and the power; then the next state."""
        feed = {"log_mels": np.ascontiguousarray(log_mels[None]), "state": state.network}
        log_odds, network = self._session.run(None, feed)
        power = np.exp(log_mels[:, VOICE_BANDS]).reshape(len(log_mels) // STRIDE, -1).sum(axis=1)
        levels = np.concatenate([state.levels, np.maximum(np.log(power), LOWEST_FLOOR)])
        # As sliding_window_view, which takes longer to set up than a block takes to hear.
        recent = np.ndarray((len(power), FLOOR_STEPS), levels.dtype, levels, 0, 2 * levels.strides)
        above = recent[:, -1 - DELAY_STEPS :].min(axis=1) - recent.min(axis=1)
        next_state = DetectorState(network, levels[1 - FLOOR_STEPS :])
        return np.maximum(log_odds[0], above - LOUD_NATS), power, next_state
