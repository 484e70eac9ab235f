"""Batching delays idle audio a little, and loses none."""

import io
import itertools

import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from benchmarks import mixing
from benchmarks.mixing import pcm
from uvplugin.audio.batching import STEADY_BATCH_S, IdleBatcher, batched
from uvplugin.audio.files import pipe_blocks


def hiss(n_samples):
    return mixing.hiss(np.random.default_rng(0), n_samples)


@given(st.lists(st.tuples(st.integers(0, 9000), st.booleans()), max_size=20))
def test_the_idle_batcher_loses_nothing_and_holds_little(calls):
    batcher, given, passed = IdleBatcher(), [hiss(n) for n, _ in calls] + [hiss(0)], []
    for samples, is_idle in zip(given, [is_idle for _, is_idle in calls] + [False], strict=True):
        passed.append(batcher.due(samples, is_idle))
        assert batcher.held_s < (STEADY_BATCH_S if is_idle else 1e-9)
    np.testing.assert_array_equal(np.concatenate(passed), np.concatenate(given))


def test_a_pipe_gathers_only_as_much_as_it_may_delay():
    delays_s = iter([0.4] * 5 + [0] * 100)
    pipe = io.BufferedReader(io.BytesIO(pcm(hiss(9000))))
    sizes = [len(block) for block in pipe_blocks(pipe, max_delay_s=lambda: next(delays_s))]
    assert sizes == [6400, 1280, 1280, 40, 0]


def between_breaks(chunks):
    runs = [b""]
    for chunk in chunks:
        runs[-1] += chunk
        if not chunk:
            runs.append(b"")
    return runs


@given(
    st.lists(st.integers(0, 4), max_size=50),
    st.lists(st.sampled_from([0, 0.04, 0.1, 0.4]), min_size=1, max_size=5),
)
def test_batches_keep_all_audio_in_order_and_each_break_in_its_place(sizes, delays_s):
    chunks = [bytes([number]) * size for number, size in enumerate(sizes)]
    batches = batched(chunks, 0.04, itertools.cycle(delays_s).__next__)
    assert between_breaks(batches) == between_breaks(chunks)
