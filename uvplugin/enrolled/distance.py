"""Measures how far apart two utterances of a phrase are, state by state."""

import numpy as np

from uvplugin.acoustic.features import Frames
from uvplugin.enrolled.word import Profile

LOCAL_STATES = 3


def nearest_distance(said: Profile, takes: Profile, weights: Frames) -> float:
    return min(pooled(state_distances(said.directions, one), weights) for one in takes.directions)


def state_distances(a: Frames, b: Frames) -> Frames:
    return np.maximum(1 - np.einsum("sd,sd->s", a, b), 0.02)


def smoothed(values: Frames, weights: Frames, n_states: int) -> Frames:
    window = np.ones(min(n_states, len(values)))
    return np.convolve(values * weights, window, "same") / np.convolve(weights, window, "same")


def pooled(values: Frames, weights: Frames) -> float:
    """Between the mean and the worst stretch, since near twins differ in a few states only."""
    return float(smoothed(values, weights, LOCAL_STATES) ** 4 @ weights / weights.sum()) ** 0.25
