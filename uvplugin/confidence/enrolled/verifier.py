"""Runs the Bayes verifier for recorded phrases, which has the form of the typed one."""

from pathlib import Path
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from uvplugin.acoustic.features import Vector
from uvplugin.confidence.posterior import joint_log_odds
from uvplugin.util.storage import read_arrays

VOICE_VERIFIER_FILE = "voice-verifier.npz"


class VoiceVerifier(NamedTuple):
    """Weights are ``[evidence, alternative]``, with the offsets as a last row."""

    names: NDArray[np.str_]
    alone: Vector  # against other speech, a twin, and a part missing or changed
    whole: Vector  # against words beside the phrase, for which no good match can make up
    inside: Vector  # for a word in a sentence, which is said faster and less clearly
    usual: Vector  # the median evidence of a right phrase

    @classmethod
    def load(cls, folder: Path) -> "VoiceVerifier":
        return cls._make(read_arrays(folder / VOICE_VERIFIER_FILE, cls._fields))

    def save(self, folder: Path) -> None:
        np.savez(folder / VOICE_VERIFIER_FILE, **self._asdict())

    def log_odds(
        self, evidence: dict[str, float], inside: bool = False, any_tone: bool = False
    ) -> float:
        """That the matched sound is the phrase. With ``any_tone``, pitch is never against it."""
        values = self._values(evidence)
        if any_tone:
            is_tone = [name.startswith(("pitch", "voicing")) for name in self.names.tolist()]
            values = np.where(is_tone, np.maximum(values, self.usual), values)
        weights = self.inside if inside else self.alone
        return joint_log_odds(*np.append(values, 1) @ weights)

    def whole_log_odds(self, evidence: dict[str, float]) -> float:
        return float(np.append(self._values(evidence), 1) @ self.whole[:, 0])

    def _values(self, evidence: dict[str, float]) -> Vector:
        return np.array([evidence[name] for name in self.names.tolist()])
