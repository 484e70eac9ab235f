"""Training a whole-word model finds the states of its takes."""

import numpy as np
from hypothesis import given, settings
from hypothesis import strategies as st

from uvplugin.enrolled.hmm import even_means, train_hmm


@settings(max_examples=15)
@given(st.integers(0, 10**6), st.sampled_from([None, 0.1]))
def test_training_finds_each_state_in_order_though_the_last_has_one_frame(seed, variance):
    rng, truth = np.random.default_rng(seed), 3 * np.eye(4, dtype=np.float32)
    takes = [truth.repeat([*rng.integers(3, 5, 3), 1], axis=0) for _ in range(3)]
    takes = [take + rng.normal(0, 0.01, take.shape) for take in takes]
    means, variances = train_hmm(takes, even_means(truth.repeat([3, 2, 2, 1], 0), 4), variance)
    np.testing.assert_allclose(means, truth, atol=0.05)
    assert variances.min() > 0.004  # far above the frames' own 0.0001
