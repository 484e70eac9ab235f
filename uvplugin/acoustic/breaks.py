"""Where sound breaks off, as at the ends of a clip or in a drop-out, and how loud it was there."""

import numpy as np

from uvplugin.acoustic.features import POWER_FLOOR, Frames

FAINT_NATS = 10.0


def faintness(log_mels: Frames) -> Frames:
    """For each frame beside a break, its nats below the loudest. Elsewhere, FAINT_NATS."""
    powers = np.exp(log_mels)
    levels = np.log(powers.sum(axis=1))
    is_dead = np.zeros(2 + len(levels) + 2, bool)
    is_dead[2:-2] = (powers < 2 * POWER_FLOOR).all(axis=1)
    # The window next to digital silence lies mostly in it, so the one after that counts.
    is_beside = (is_dead[:-4] & ~is_dead[1:-3]) | (is_dead[4:] & ~is_dead[3:-1])
    is_beside[0] = is_beside[-1] = True
    return np.where(
        is_beside, np.minimum(levels.max() - levels, FAINT_NATS), np.float32(FAINT_NATS)
    )
