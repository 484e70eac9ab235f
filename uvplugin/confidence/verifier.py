"""Runs the Bayes verifier, which turns the features into the odds that a hypothesis was said.

It weighs that against three alternatives: other speech, a near miss (another word, or a word more
or less) and another command. A small network gives the three log odds. Its weights on the evidence
are zero or above, so that worse evidence can never raise the confidence.
"""

from collections.abc import Iterable
from pathlib import Path

import numpy as np

from uvplugin.acoustic.features import Vector
from uvplugin.confidence.ncm import TriphoneStatistics
from uvplugin.confidence.posterior import joint_log_odds
from uvplugin.model import open_network
from uvplugin.util.storage import read_arrays

STATISTICS_FILE, NETWORK_FILE = "verifier.npz", "verifier.onnx"
# The garbage gap from which it is other speech, for so many phones.
N_PHONES, ALLOWED_NATS = (4, 5, 6, 1000), (7.0, 10.0, 15.0, 2997.0)
# Where no phone is clear, nothing falls far short of the best path, yet nothing is likely.
UNSURE_NATS = 3.0


class Verifier:
    def __init__(self, folder: Path) -> None:
        *tables, names = read_arrays(folder / STATISTICS_FILE, ("means", "deviations", "names"))
        self.statistics = TriphoneStatistics(*tables)
        self.names: list[str] = names.tolist()
        self._network = open_network(folder / NETWORK_FILE)

    def log_odds(
        self,
        evidence: dict[str, float],
        words: Vector,
        leads: Iterable[float] = (-np.inf, -np.inf),
        most_nats: float = np.inf,
    ) -> tuple[float, float, float]:
        """Of the best candidate against other speech, no command of any kind, and another command.

        The leads are log odds for a decoy (see grammar.decoys), and for another command. They count
        beside the fitted odds, so that a tie is a doubt however good the fit. A gap beyond
        ``most_nats`` is other speech, however long the candidate.
        """
        feed = {
            "evidence": np.array([[evidence[name] for name in self.names]], np.float32),
            "words": words[None].astype(np.float32),
        }
        other_speech, *fitted = self._network.run(None, feed)[0][0].tolist()
        other_speech = joint_log_odds(other_speech, _garbage_log_odds(evidence, most_nats))
        near_miss, other_command = -np.logaddexp(np.negative(fitted), list(leads))
        return other_speech, joint_log_odds(other_speech, near_miss), float(other_command)


def _garbage_log_odds(evidence: dict[str, float], most_nats: float) -> float:
    """No likeness in pace or edges may make up for phones that are plainly others."""
    allowed = min(np.interp(np.exp(evidence["log_length"]), N_PHONES, ALLOWED_NATS), most_nats)
    garbage_gap, surprise = (
        np.expm1(-evidence[name]) for name in ("garbage_total", "garbage_pooled")
    )
    return 2 * (allowed - max(garbage_gap, surprise - UNSURE_NATS))
