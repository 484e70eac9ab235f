"""The alignment of a whole-word model agrees with listing every path."""

import itertools

import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from uvplugin.search.whole_words import SKIP_LOG_WEIGHT, align_states


@given(st.integers(0, 10**6))
def test_the_alignment_is_the_best_of_all_paths_to_the_last_state(seed):
    rng = np.random.default_rng(seed)
    n_frames, n_states = rng.integers(1, 7), rng.integers(1, 6)
    loglik = rng.normal(0, 4, (n_frames, n_states + 1)).astype(np.float32)
    scored = {}
    for path in itertools.combinations_with_replacement(range(-1, n_states + 1), n_frames):
        inside = [state for state in path if 0 <= state < n_states]
        jumps = np.diff([-1, *inside])
        if inside and inside[-1] == n_states - 1 and jumps.max() <= 2:
            states = tuple(state if state < n_states else -1 for state in path)
            emitted = loglik[np.arange(n_frames), np.add(states, 1)].sum()
            scored[states] = emitted + SKIP_LOG_WEIGHT * (jumps == 2).sum()
    found = align_states(loglik)
    assert (None if found is None else tuple(found)) == max(scored, key=scored.get, default=None)
