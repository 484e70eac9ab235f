"""The normalised confidence measure of Kim, Kim, Na and Choi.

Each phone's score against its anti-phones is standardised by what is usual for that phone between
those neighbours, so that one threshold fits all words. A soft minimum joins the phones.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from uvplugin.acoustic.features import Frames
from uvplugin.acoustic.phones import NO_PHONE
from uvplugin.verify import _phone_scores

Vector = NDArray[np.float64]
Triphones = tuple[NDArray[np.int32], NDArray[np.int32], NDArray[np.int32]]


def phone_ratios(loglik: Frames, segments: NDArray[np.int32]) -> Vector:
    """For each (column, start, end): its log ratio a frame to the best rival and to the mean one.

    The paper divides by the phone's own score, which blows up when that is a posterior near 1.
    """
    if loglik.ndim != 2 or loglik.shape[1] < 2 or segments.ndim != 2 or segments.shape[1] != 3:
        raise ValueError(
            f"shapes are {loglik.shape} and {segments.shape}; expected (n, 2+), (m, 3)"
        )
    columns, starts, ends = segments.T
    inside = (columns >= 0) & (columns < loglik.shape[1]) & (starts >= 0) & (ends <= len(loglik))
    if not (inside & (starts < ends)).all():
        raise ValueError(f"a segment is empty or lies outside scores of shape {loglik.shape}")
    scores = np.empty((len(segments), 3))
    _phone_scores.phone_scores(
        np.ascontiguousarray(loglik, np.float32), np.ascontiguousarray(segments, np.int32), scores
    )
    return scores[:, :1] - scores[:, 1:]


def triphones(phones: NDArray[np.int32]) -> Triphones:
    """Left neighbours, the phones, right neighbours; silence lies beyond the ends."""
    padded = np.array([NO_PHONE, *phones.tolist(), NO_PHONE], np.int32)
    return padded[:-2], phones, padded[2:]


def soft_minimum(values: Vector, weight: Vector) -> Vector:
    """Over the first axis. Equation 7 of the paper."""
    return (np.logaddexp.reduce(weight * values, axis=0) - np.log(len(values))) / weight


class TriphoneStatistics(NamedTuple):
    """Each ``[left, phone, right, kind of score]``, already backed off where counts were low."""

    means: NDArray[np.float16]
    deviations: NDArray[np.float16]

    def standardised(self, phones: NDArray[np.int32], scores: Vector) -> Vector:
        context = triphones(phones)
        return (scores - self.means[context]) / self.deviations[context]
