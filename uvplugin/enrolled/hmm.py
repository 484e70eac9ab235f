"""Trains left-to-right HMMs by Baum-Welch with hmmlearn, which is slow to import."""

import contextlib
import importlib
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor

import numpy as np
from numpy.typing import NDArray

from uvplugin.acoustic.features import Frames

N_ITERATIONS = 4
VARIANCE_FLOOR = 0.01  # of the data's own
_FAR = 1000.0


@contextlib.contextmanager
def preparing() -> Iterator[None]:
    """Imports hmmlearn meanwhile, for a caller that knows it will train."""
    with ThreadPoolExecutor() as pool:
        pool.submit(importlib.import_module, "hmmlearn.hmm")
        yield


def train_hmm(
    sequences: Sequence[Frames], means: Frames, variance: float | None = None
) -> tuple[Frames, Frames]:
    """New means and variances, from first guesses. A given ``variance`` holds for every state.

    A path may stay, step on or skip one state.
    """
    from hmmlearn.hmm import GaussianHMM

    # hmmlearn lets a path end anywhere. So each sequence gets a last row that only an added last
    # state can have given, told by an added dimension.
    n_states, width = means.shape
    closing = np.eye(1, width + 1, width) * _FAR
    rows = np.vstack([part for s in sequences for part in (np.pad(s, ((0, 0), (0, 1))), closing)])
    spread = np.concatenate([np.vstack(sequences).var(axis=0), [1.0]])
    moves = sum(odds * np.eye(n_states + 1, k=k) for k, odds in enumerate((0.45, 0.5, 0.05)))

    # The built-in start ignores time order, and a state without frames would turn into NaN.
    first_means = np.vstack([np.pad(means, ((0, 0), (0, 1))), closing])
    model = GaussianHMM(
        n_states + 1,
        "diag",
        means_prior=first_means,
        means_weight=1e-3,
        n_iter=1,
        init_params="",
        params="m" if variance else "mc",
    )
    model.startprob_ = np.eye(n_states + 1)[0]
    model.transmat_ = moves / np.sum(moves, axis=1, keepdims=True)
    model.means_ = first_means
    variances: NDArray[np.float64] = np.ones_like(first_means) * (variance or spread)
    for _ in range(N_ITERATIONS):  # one at a time, as min_covar is no floor during a fit
        model.covars_ = variances
        model.fit(rows, [len(sequence) + 1 for sequence in sequences])
        if not variance:
            variances = np.maximum(np.einsum("sii->si", model.covars_), VARIANCE_FLOOR * spread)
    if not (np.isfinite(model.means_).all() and np.isfinite(variances).all()):
        raise ArithmeticError("Baum-Welch did not stay finite")
    return model.means_[:-1, :-1].astype(np.float32), variances[:-1, :-1].astype(np.float32)


def even_means(sequence: Frames, n_states: int) -> Frames:
    """The means of equal stretches of time."""
    starts = np.arange(n_states) * len(sequence) // n_states
    counts = np.maximum(np.diff(starts, append=len(sequence)), 1)
    return (np.add.reduceat(sequence, starts) / counts[:, None]).astype(np.float32)
