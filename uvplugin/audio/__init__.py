"""Reads audio in any form as 16 kHz mono float32, with a full scale of 1.0."""

from collections.abc import Callable

import numpy as np
from numpy.typing import NDArray

SAMPLE_RATE = 16_000

Samples = NDArray[np.float32]
OnLoss = Callable[[], None]  # is called before the block that follows lost audio


def peak_db(samples: Samples) -> float:
    return float(20 * np.log10(np.abs(samples).max(initial=1e-6)))
