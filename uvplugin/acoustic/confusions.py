"""Gives the scores that phones usually get, from the network's confusion matrix."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np

from uvplugin.acoustic.features import Frames
from uvplugin.acoustic.phones import NO_PHONE
from uvplugin.util.storage import read_arrays

CONFUSIONS_FILE = "confusions.npz"


class Confusions:
    """How often the network hears each phone as each other one, drops it, or adds one."""

    def __init__(self, folder: Path) -> None:
        (heard_as,) = read_arrays(folder / CONFUSIONS_FILE, ["heard_as"])
        self._log_odds = np.log(heard_as / heard_as.diagonal()[:, None]).astype(np.float32)

    def usual_scores(self, phones: Sequence[int]) -> Frames:
        """CTC scores on which the path of these phones has 0, and another path its log odds."""
        rows = np.full(2 * len(phones) + 1, NO_PHONE)
        rows[1::2] = phones
        return self._log_odds[rows]
