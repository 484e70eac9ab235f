"""A level meter, as one line of text."""

import numpy as np

from uvplugin.audio import Samples

WIDTH = 30
RANGE_DB = 60


def meter(samples: Samples) -> str:
    peak = float(np.abs(samples).max(initial=0))
    decibels = max(20 * np.log10(peak + 1e-9), -RANGE_DB)
    bar = "#" * round(WIDTH * min(1, 1 + decibels / RANGE_DB))
    return f"[{bar:<{WIDTH}}] {decibels:3.0f} dB {'too loud' if peak > 0.99 else '':<8}"
