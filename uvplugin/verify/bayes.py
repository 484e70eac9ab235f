"""The Bayes verifier: from the evidence to the probability that the best candidate was said.

It weighs that against three alternatives: other speech, a near miss (another word, or a word more
or less) and another command. Gaussians with a shared covariance make each log likelihood ratio
linear in the evidence. The weights are fitted directly and kept at zero or above, so that worse
evidence can never raise the confidence, as it can between unequal Gaussians.
"""

from dataclasses import dataclass
from pathlib import Path

import numpy as np

from uvplugin.storage import read_arrays
from uvplugin.verify.beliefs import of_all
from uvplugin.verify.ncm import TriphoneStatistics, Vector

FILE_NAME = "verifier.npz"


@dataclass(frozen=True)
class Verifier:
    statistics: TriphoneStatistics
    names: tuple[str, ...]
    weights: Vector  # [evidence, alternative]
    offsets: Vector  # with the priors in them

    @classmethod
    def load(cls, folder: Path) -> "Verifier":
        keys = ("means", "deviations", "names", "weights", "offsets")
        means, deviations, names, weights, offsets = read_arrays(folder / FILE_NAME, keys)
        return cls(TriphoneStatistics(means, deviations), tuple(names.tolist()), weights, offsets)

    def save(self, folder: Path) -> None:
        np.savez_compressed(
            folder / FILE_NAME,
            means=self.statistics.means,
            deviations=self.statistics.deviations,
            names=self.names,
            weights=self.weights,
            offsets=self.offsets,
        )

    def log_odds(
        self,
        evidence: dict[str, float],
        decoy_lead: float = -np.inf,
        rival_lead: float = -np.inf,
        log_chances: float = 0.0,
    ) -> tuple[float, float]:
        """Of the best candidate against no command, and against another command.

        The leads are log odds for a decoy (see grammar.decoys), and for another command. They count
        beside the fitted odds, so that a tie is a doubt however good the fit.
        ``log_chances`` is how many times more chances than usual other speech had to match.
        """
        log_odds = np.array([evidence[name] for name in self.names]) @ self.weights + self.offsets
        log_odds[0] -= log_chances
        log_odds[1:] = -np.logaddexp(-log_odds[1:], [decoy_lead, rival_lead])
        return of_all(log_odds[0], log_odds[1]), float(log_odds[2])
