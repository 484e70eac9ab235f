"""The bank of other talk keeps the scores that are packed into it."""

import numpy as np

from tests.helpers import ideal_scores
from training import bank_packing
from uvplugin.decision import bank


def test_a_clip_comes_out_of_the_bank_as_it_went_in():
    clips = [ideal_scores("turn on"), ideal_scores("stop")]
    packed = bank.Bank(
        np.ones(2), np.array(0), *bank_packing.packed(clips), np.empty(0), np.empty(0)
    )
    for index, clip in enumerate(clips):
        for kept, given_ in zip(packed.clip(index), clip, strict=True):
            np.testing.assert_allclose(kept, np.maximum(given_, -9.5), atol=1.1)
    [(sketches, ends)] = packed.sketched(2)
    assert (ends, len(sketches)) == ([11, 20], 20)  # each phone, and one blank around each
