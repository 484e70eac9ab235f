"""The direct fit of a verifier's weights, which stay at zero or above unless they are free."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray
from scipy.optimize import minimize

from uvplugin.acoustic.features import Vector


def log_posteriors(log_odds: Vector) -> Vector:
    """From the log odds of "right" against each alternative, on the last axis; "right" first."""
    logits = np.concatenate([np.zeros_like(log_odds[..., :1]), -log_odds], axis=-1)
    return logits - np.logaddexp.reduce(logits, axis=-1, keepdims=True)


def fit_weights(
    is_free: Sequence[bool],
    evidence: Vector,
    truths: NDArray[np.intp],
    importance: Vector,
    ridge: float = 0.5,
) -> tuple[Vector, Vector]:
    """Weights ``[evidence, alternative]`` and offsets. Truth 0 is "right"."""
    n_alternatives = int(truths.max())
    centre, scale = evidence.mean(axis=0), evidence.std(axis=0) + 1e-6
    x = np.column_stack([(evidence - centre) / scale, np.ones(len(evidence))])
    targets = np.eye(1 + n_alternatives)[truths]
    ridges = np.array([ridge] * len(is_free) + [0])[:, None]

    def loss(flat: Vector) -> tuple[float, Vector]:
        weights = flat.reshape(-1, n_alternatives)
        logs = log_posteriors(x @ weights)
        slope = x.T @ (importance[:, None] * (targets - np.exp(logs)))[:, 1:] + 2 * ridges * weights
        return (ridges * weights**2).sum() - importance @ (targets * logs).sum(
            axis=1
        ), slope.ravel()

    lowest = [None if free else 0 for free in is_free] + [None]
    bounds = [(low, None) for low in lowest for _ in range(n_alternatives)]
    fitted = minimize(loss, np.zeros(len(bounds)), jac=True, bounds=bounds).x.reshape(
        -1, n_alternatives
    )
    weights = fitted[:-1] / scale[:, None]
    return weights, fitted[-1] - centre @ weights
