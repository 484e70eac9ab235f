"""The Bayes verifier: from the evidence to the probability that the best candidate was said.

It weighs that against three alternatives. Gaussians with a shared covariance make each log
likelihood ratio linear in the evidence. The weights are fitted directly and kept at zero or above,
so that worse evidence can never raise the confidence, as it can between unequal Gaussians.
"""

import zipfile
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

import numpy as np

from uvplugin.errors import InputError
from uvplugin.verify.ncm import TriphoneStatistics, Vector

FILE_NAME = "verifier.npz"


class Posterior(NamedTuple):
    right: float
    other_speech: float
    near_miss: float  # close to a command, but none: another word, or a word more or less
    other_command: float
    log_odds: float  # of ``right``


def log_posteriors(log_odds: Vector) -> Vector:
    """From the log odds of "right" against each alternative, on the last axis; "right" first."""
    logits = np.concatenate([np.zeros_like(log_odds[..., :1]), -log_odds], axis=-1)
    return logits - np.logaddexp.reduce(logits, axis=-1, keepdims=True)


@dataclass(frozen=True)
class Verifier:
    statistics: TriphoneStatistics
    names: tuple[str, ...]
    weights: Vector  # [evidence, alternative]
    offsets: Vector  # with the priors in them

    @classmethod
    def load(cls, folder: Path) -> "Verifier":
        try:
            with np.load(folder / FILE_NAME) as stored:
                statistics = TriphoneStatistics(stored["means"], stored["deviations"])
                names = tuple(stored["names"].tolist())
                return cls(statistics, names, stored["weights"], stored["offsets"])
        except (OSError, ValueError, KeyError, EOFError, zipfile.BadZipFile) as error:
            message = f"{folder / FILE_NAME}: expected a file from training.fit_verifier ({error})"
            raise InputError(message) from error

    def save(self, folder: Path) -> None:
        np.savez_compressed(
            folder / FILE_NAME,
            means=self.statistics.means,
            deviations=self.statistics.deviations,
            names=self.names,
            weights=self.weights,
            offsets=self.offsets,
        )

    def posterior(
        self,
        evidence: dict[str, float],
        decoy_lead: float = -np.inf,
        rival_lead: float = -np.inf,
        log_chances: float = 0.0,
    ) -> Posterior:
        """The leads are log odds for a decoy (see grammar.decoys), and for another command.

        They count beside the fitted odds, so that a tie is a doubt however good the fit.
        ``log_chances`` is how many times more chances than usual other speech had to match.
        """
        log_odds = np.array([evidence[name] for name in self.names]) @ self.weights + self.offsets
        log_odds[0] -= log_chances
        log_odds[1:] = -np.logaddexp(-log_odds[1:], [decoy_lead, rival_lead])
        right, other_speech, near_miss, other_command = np.exp(log_posteriors(log_odds)).tolist()
        against_all = -float(np.logaddexp.reduce(-log_odds))
        return Posterior(right, other_speech, near_miss, other_command, against_all)
