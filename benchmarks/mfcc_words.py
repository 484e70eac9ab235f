"""Whole-word HMMs on 13 MFCCs with a two-state garbage model: the form in Greenland et al."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np
from hmmlearn.hmm import GaussianHMM

from benchmarks.mfcc import MfccStream
from benchmarks.takes import LAST_ENROLLED, Said
from uvplugin.acoustic.features import Frames, Vector
from uvplugin.acoustic.model import AcousticModel
from uvplugin.enrolled.hmm import even_means, train_hmm
from uvplugin.enrolled.takes import TakeReader
from uvplugin.model import PACKAGED
from uvplugin.search.viterbi import search
from uvplugin.search.whole_words import word_graph
from uvplugin.vad.detector import SpeechDetector

N_MFCCS = 13  # cepstra 1 to 12, and the energy
MARGIN_FRAMES = 25  # of the silence that a trimmed take keeps on each side


def mfccs(clips: Sequence[Said]) -> dict[Path, Frames]:
    """Less each speaker's mean, as each had a microphone of their own."""
    reader, found = TakeReader(AcousticModel(PACKAGED), SpeechDetector()), {}
    for clip in clips:
        stream = MfccStream()
        rows = np.vstack([stream.accept(reader.read(clip.path).samples), stream.finish()])
        rows[:, N_MFCCS - 1] -= rows[:, N_MFCCS - 1].max()
        found[clip.path] = rows[:, :N_MFCCS]
    for speaker in {clip.speaker for clip in clips}:
        own = [clip for clip in clips if clip.speaker == speaker]
        mean = np.vstack([_spoken(found[c.path]) for c in own if c.take <= LAST_ENROLLED]).mean(
            axis=0
        )
        for clip in own:
            found[clip.path] = found[clip.path] - mean
    return found


def _spoken(rows: Frames) -> Frames:
    margin = min(MARGIN_FRAMES, len(rows) // 3)
    return rows[margin:-margin]


class MfccWords:
    def __init__(self, takes: Sequence[Sequence[Frames]], n_states: int) -> None:
        """``takes`` has a list for each word. Two of every five train the garbage model."""
        models = []
        for said in ([_spoken(rows) for rows in word] for word in takes):
            first = np.mean([even_means(rows, n_states) for rows in said], axis=0)
            models.append(train_hmm(said, first))
        some = [rows for word in takes for at, rows in enumerate(word) if at % LAST_ENROLLED < 2]
        garbage = GaussianHMM(2, "diag", init_params="stc", n_iter=5, random_state=0)
        rows = np.vstack(some)
        is_loud = rows[:, -1] > np.median(rows[:, -1])
        garbage.means_ = np.array([rows[~is_loud].mean(axis=0), rows[is_loud].mean(axis=0)])
        garbage.fit(rows, list(map(len, some)))
        variances = np.einsum("sii->si", garbage.covars_)
        self._loud = _Gaussians(garbage.means_[1:], variances[1:])
        # In the graph's order: silence, then each word's states.
        self.means = np.vstack([garbage.means_[:1], *(means for means, _ in models)])
        self.variances = np.vstack([variances[:1], *(v for _, v in models)])
        self.loglik = _Gaussians(self.means, self.variances)
        self.graph, self._n_words = word_graph([n_states] * len(takes)), len(takes)

    def scores(self, rows: Frames) -> tuple[Vector, float]:
        """The log likelihood of each word, with silence around it, and of the garbage model."""
        loglik, by_word = self.loglik(rows), np.empty(self._n_words)
        for path in search(self.graph, loglik, self._n_words).paths:
            by_word[path.labels[0][0]] = path.score
        return by_word, float(np.maximum(loglik[:, :1], self._loud(rows)).sum())


class _Gaussians:
    """Diagonal ones, scored by one matrix product."""

    def __init__(self, means: Vector, variances: Vector) -> None:
        offsets = (means**2 / variances + np.log(2 * np.pi * variances)).sum(axis=1)
        weights = np.column_stack([1 / variances, -2 * means / variances, offsets])
        self._weights = (-0.5 * weights.T).astype(np.float32)

    def __call__(self, rows: Frames) -> Frames:
        return np.hstack([rows**2, rows, np.ones_like(rows[:, :1])]) @ self._weights
