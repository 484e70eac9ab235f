"""Cuts the next take out of live audio."""

from collections.abc import Iterator

import numpy as np

from uvplugin.acoustic.detector import SpeechDetector
from uvplugin.acoustic.network import SCORE_S
from uvplugin.audio import SAMPLE_RATE, Samples
from uvplugin.endpointer import Endpointer
from uvplugin.voice.takes import MAX_FILE_S

WAIT_S = 12


def record(blocks: Iterator[Samples], detector: SpeechDetector, pause_s: float) -> Samples:
    """Up to the first such pause after speech; or silence, if nobody speaks in time."""
    endpointer, heard = Endpointer(detector), [np.empty(0, np.float32)]
    for block in blocks:
        heard.append(block)
        is_over = [endpointer.pause_steps * SCORE_S >= pause_s for _ in endpointer.steps(block)]
        limit_s = MAX_FILE_S if endpointer.utterance else WAIT_S
        if any(is_over) or sum(map(len, heard)) >= limit_s * SAMPLE_RATE:
            break
    return np.concatenate(heard)[: MAX_FILE_S * SAMPLE_RATE]
