"""The segmenter cuts speech the same way however it arrives, and bounds a segment's length."""

import itertools

import numpy as np
import pytest
from hypothesis import example, given
from hypothesis import strategies as st

from tests.helpers import spoken, talk
from uvplugin.vad.detector import SpeechDetector
from uvplugin.vad.segmenter import OVERLAP_STEPS, Segmenter

PAUSE_STEPS, MAX_STEPS = 25, 150
SPEECH = np.concatenate([spoken("stop"), talk(4), spoken("turn on the fan")], dtype=np.float32)


@pytest.fixture(scope="module")
def detector():
    return SpeechDetector()


def segments(detector, chunks, may_batch=False):
    """Each with the step at which it ended."""
    segmenter = Segmenter(detector)
    return [
        (segment, segmenter.n_steps)
        for chunk in (*chunks, None)
        for segment in segmenter.accept(
            chunk, lambda _, pause: pause >= PAUSE_STEPS, MAX_STEPS, may_batch
        )
    ]


@pytest.fixture(scope="module")
def in_one_chunk(detector):
    return segments(detector, [SPEECH])


@given(cuts=st.lists(st.integers(0, len(SPEECH)), max_size=30), may_batch=st.booleans())
@example(cuts=range(0, len(SPEECH), 317), may_batch=False)  # less than a step at a time
def test_chunks_change_no_segment(detector, in_one_chunk, cuts, may_batch):
    assert len(in_one_chunk) >= 3
    assert segments(detector, np.split(SPEECH, sorted(cuts)), may_batch) == in_one_chunk


def test_long_speech_is_cut_into_overlapping_segments(detector):
    found = segments(detector, [np.pad(talk(8), 16_000)])
    cuts = [(segment.cut_start, segment.cut_end) for segment, _ in found]
    assert len(cuts) >= 3
    assert cuts == [(False, True), *[(True, True)] * (len(cuts) - 2), (True, False)]
    assert {segment.origin for segment, _ in found} == {found[0][0].first_step}
    for (segment, end), (following, _) in itertools.pairwise(found):
        assert (end - segment.first_step, end - following.first_step) == (MAX_STEPS, OVERLAP_STEPS)


def test_short_speech_is_one_uncut_segment(detector):
    [(segment, _)] = segments(detector, [spoken("turn on the fan")])
    assert (segment.cut_start, segment.cut_end) == (False, False)
