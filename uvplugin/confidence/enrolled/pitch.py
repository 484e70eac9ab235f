"""Measures how far the pitch of an utterance departs from that of the takes, in semitones.

Some words differ in nothing else. Each measure is a mean over the nearest two takes, so that one
badly tracked take does no harm.
"""

import numpy as np

from uvplugin.acoustic.features import Frames
from uvplugin.enrolled.word import Profile

N_NEAREST = 2
FAINT_PITCH_NATS = 16.0
SLOPE_STATES = 3
USUAL_SHAPE = 0.8  # assumed of a word with one take


def trust(profile: Profile) -> Frames:
    """How far each state's pitch counts."""
    is_voiced = np.clip((profile.voicing - 0.3) / 0.5, 0, 1)
    return is_voiced * np.clip(1 + profile.levels / FAINT_PITCH_NATS, 0, 1) + np.float32(1e-4)


def departures(said: Profile, takes: Profile) -> dict[str, float]:
    """Higher is less alike."""
    weights = trust(said) * trust(takes)
    gaps = said.semitones - takes.semitones
    slopes = gaps[:, SLOPE_STATES:] - gaps[:, :-SLOPE_STATES]
    slope_weights = np.minimum(weights[:, SLOPE_STATES:], weights[:, :-SLOPE_STATES])
    # For each pair of states: does one contour rise where the other falls?
    ours, theirs = _rises(said.semitones), _rises(takes.semitones)
    opposed = np.minimum(abs(ours), abs(theirs)) * (ours * theirs < 0)
    pair_weights = weights[:, :, None] * weights[:, None, :]
    flat = (len(weights), -1)
    return {
        "pitch_level": _nearest(_mean(np.minimum(abs(gaps), 6), weights)),
        "pitch_shape": _nearest(_shape(gaps, weights)),
        "pitch_slope": _nearest(_mean(np.minimum(abs(slopes), 3), slope_weights)),
        "pitch_opposed": _nearest(
            _mean(np.minimum(opposed, 3).reshape(flat), pair_weights.reshape(flat), 0.2, 1)
        ),
    }


def usual_shape(takes: Profile) -> float:
    """``pitch_shape`` among the takes themselves."""
    trusted, shapes = trust(takes), []
    for at in range(len(trusted) if len(trusted) > 1 else 0):
        others = np.arange(len(trusted)) != at
        gaps = takes.semitones[at] - takes.semitones[others]
        shapes.append(_nearest(_shape(gaps, trusted[at] * trusted[others])))
    return float(np.median(shapes)) if shapes else USUAL_SHAPE


def _rises(values: Frames) -> Frames:
    return values[..., None, :] - values[..., :, None]


def _shape(gaps: Frames, weights: Frames) -> Frames:
    """What is left of the gaps after the best shift up or down."""
    return _mean(np.minimum(abs(_rises(gaps)), 5), weights[:, None, :]).min(axis=1)


def _mean(values: Frames, weights: Frames, prior: float = 1.0, prior_weight: float = 0.3) -> Frames:
    total = (values * weights).sum(axis=-1) + prior * prior_weight
    return total / (weights.sum(axis=-1) + prior_weight)


def _nearest(by_take: Frames) -> float:
    return float(np.sqrt(np.sort(by_take)[:N_NEAREST].mean()))
