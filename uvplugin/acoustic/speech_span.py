"""Finds where in a take the speech itself lies, without the clicks and breaths around it."""

import numpy as np
from numpy.typing import NDArray

from uvplugin.acoustic.features import STRIDE, Frames
from uvplugin.acoustic.phones import NO_PHONE
from uvplugin.acoustic.scores import PhoneScores

BANDS = slice(4, 76)
# Below the loudest step: what may be speech, and what is, even if it is like no English phone.
FAINT_STEP_NATS, LOUD_STEP_NATS = 9.0, 2.0
PART_GAP_STEPS = 8  # sound beyond a longer gap must earn its place, by length and by energy
MIN_PART_STEPS, MIN_PART_SHARE = 5, 0.02


def _is_phone(scores: PhoneScores) -> NDArray[np.bool_]:
    return scores.frames[:, NO_PHONE] < np.log(0.5)


def levels(log_mels: Frames, scores: PhoneScores) -> Frames:
    """The log power of each step against the loudest phone, which a knock may exceed; at most 0."""
    power = np.exp(log_mels[:, BANDS]).reshape(len(log_mels) // STRIDE, -1).sum(axis=1)
    spoken = power[_is_phone(scores)]
    return np.minimum(np.log(power / (spoken if len(spoken) >= MIN_PART_STEPS else power).max()), 0)


def speech_parts(level: Frames, scores: PhoneScores) -> list[tuple[int, int]]:
    """The first step and the end of each stretch between pauses. There is at least one."""
    is_phone = _is_phone(scores) & (level > -FAINT_STEP_NATS)
    steps = np.flatnonzero(is_phone | (level > -LOUD_STEP_NATS))
    parts = np.split(steps, np.flatnonzero(np.diff(steps) > PART_GAP_STEPS) + 1)
    parts = [part for part in parts if is_phone[part].sum() >= MIN_PART_STEPS] or parts
    energies = [np.exp(level[part]).sum() for part in parts]
    return [
        (int(part[0]), int(part[-1]) + 1)
        for part, energy in zip(parts, energies, strict=True)
        if energy == max(energies)
        or (len(part) >= MIN_PART_STEPS and energy > MIN_PART_SHARE * max(energies))
    ]
