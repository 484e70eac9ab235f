"""The scores that phones would get, without any sound."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np

from uvplugin.acoustic.features import Frames
from uvplugin.acoustic.network import PhoneScores
from uvplugin.acoustic.phones import NO_PHONE, PHONES
from uvplugin.storage import read_arrays

FILE_NAME = "confusions.npz"
N_SILENT, CTC_NATS, FRAME_NATS = 10, 13, 7


def clear_scores(phones: Sequence[int]) -> PhoneScores:
    """Of a speaker who leaves no doubt."""
    silence = [NO_PHONE] * N_SILENT
    spikes = [column for phone in phones for column in (NO_PHONE, phone, NO_PHONE, NO_PHONE)]
    frames = [phone for phone in phones for _ in range(4)]

    def posteriors(columns: list[int], doubt: float) -> Frames:
        logits = np.where(np.eye(len(PHONES))[silence + columns + silence], 0, -doubt)
        return (logits - np.logaddexp.reduce(logits, 1, keepdims=True)).astype(np.float32)

    edges = PhoneScores.silence(len(frames) + 2 * N_SILENT).edges
    return PhoneScores(posteriors(spikes, CTC_NATS), posteriors(frames, FRAME_NATS), edges)


class Confusions:
    """How often the network hears each phone as each other one, drops it, or adds one."""

    def __init__(self, folder: Path) -> None:
        (heard_as,) = read_arrays(folder / FILE_NAME, ["heard_as"])
        self._log_odds = np.log(heard_as / heard_as.diagonal()[:, None]).astype(np.float32)

    def usual_scores(self, phones: Sequence[int]) -> Frames:
        """CTC scores on which the path of these phones has 0, and another path its log odds."""
        rows = np.full(2 * len(phones) + 1, NO_PHONE)
        rows[1::2] = phones
        return self._log_odds[rows]
