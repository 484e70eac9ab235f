"""Computes the normalised confidence measure of Kim, Kim, Na and Choi.

Each phone's score against its anti-phones is standardised by what is usual for that phone between
those neighbours, so that one threshold fits all words. A soft minimum joins the phones.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from uvplugin.acoustic.features import Vector
from uvplugin.acoustic.phones import NO_PHONE

Triphones = tuple[NDArray[np.int32], NDArray[np.int32], NDArray[np.int32]]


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
