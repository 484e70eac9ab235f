"""Makes the scores that clearly spoken phones would get, without any audio."""

from collections.abc import Sequence

import numpy as np

from uvplugin.acoustic.features import Frames
from uvplugin.acoustic.phones import NO_PHONE, PHONES
from uvplugin.acoustic.scores import PhoneScores

N_SILENT, CTC_NATS, FRAME_NATS = 10, 13, 7


def ideal_phone_scores(phones: Sequence[int]) -> PhoneScores:
    """Of a speaker who leaves no doubt."""
    silence = [NO_PHONE] * N_SILENT
    spikes = [column for phone in phones for column in (NO_PHONE, phone, NO_PHONE, NO_PHONE)]
    frames = [phone for phone in phones for _ in range(4)]

    def posteriors(columns: list[int], doubt: float) -> Frames:
        logits = np.where(np.eye(len(PHONES))[silence + columns + silence], 0, -doubt)
        return (logits - np.logaddexp.reduce(logits, 1, keepdims=True)).astype(np.float32)

    edges = PhoneScores.silence(len(frames) + 2 * N_SILENT).edges
    return PhoneScores(posteriors(spikes, CTC_NATS), posteriors(frames, FRAME_NATS), edges)
