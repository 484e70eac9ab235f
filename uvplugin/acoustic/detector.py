"""The speech detector, which spares the phone network all silence and most noise."""

import numpy as np
from numpy.typing import NDArray

from uvplugin.acoustic.features import Frames
from uvplugin.model import PACKAGED, open_network

N_STATE = 64
DELAY_STEPS = 3  # each answer is about the sound this many 20 ms steps earlier

DetectorState = NDArray[np.float32]


class SpeechDetector:
    def __init__(self) -> None:
        self._session = open_network(PACKAGED / "detector.onnx")

    @staticmethod
    def new_state() -> DetectorState:
        return np.zeros((1, 1, N_STATE), np.float32)

    def log_odds(self, log_mels: Frames, state: DetectorState) -> tuple[Frames, DetectorState]:
        """The log odds of speech for each pair of frames, and the state to go on from."""
        feed = {"log_mels": np.ascontiguousarray(log_mels[None]), "state": state}
        log_odds, state = self._session.run(None, feed)
        return log_odds[0], state
