"""Scores each aligned phone against its anti-phones."""

import numpy as np
from numpy.typing import NDArray

from uvplugin.acoustic import _phone_scores
from uvplugin.acoustic.features import Frames, Vector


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
