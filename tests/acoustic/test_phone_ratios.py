"""The kernel for phone ratios matches numpy, and checks its indices."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from uvplugin.acoustic.phone_ratios import phone_ratios


@given(st.integers(0, 10**6))
def test_phone_ratios_match_numpy(seed):
    rng = np.random.default_rng(seed)
    loglik = rng.normal(size=(20, 6)).astype(np.float32)
    start = rng.integers(20)
    column, end = rng.integers(6), rng.integers(start + 1, 21)
    means = loglik[start:end].mean(axis=0)
    rivals = np.delete(means, column)
    expected = [means[column] - rivals.max(), means[column] - rivals.mean()]
    found = phone_ratios(loglik, np.array([[column, start, end]]))
    np.testing.assert_allclose(found, [expected], atol=1e-5)


@pytest.mark.parametrize("segment", [[6, 0, 1], [-1, 0, 1], [0, 2, 2], [0, 0, 21], [0, 1]])
def test_phone_ratios_refuse_segments_outside_the_scores(segment):
    with pytest.raises(ValueError, match=r"\(20, 6\)"):
        phone_ratios(np.zeros((20, 6), np.float32), np.array([segment]))
