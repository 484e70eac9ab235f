"""Pack phone scores into the form that ``uvplugin.decision.bank`` reads."""

import itertools
import zlib
from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from uvplugin.acoustic.features import Frames
from uvplugin.acoustic.phones import NO_PHONE
from uvplugin.acoustic.scores import PhoneScores
from uvplugin.decision.bank import EDGE_LEVELS, LOG_LEVELS, SKETCH_LEVELS


def packed(clips: Sequence[PhoneScores]) -> tuple[NDArray[Any], ...]:
    """The fields from ``sketches`` to ``packed_ends``."""
    sketches, blobs = [], []
    for ctc, frames, edges in clips:
        behind = _codes(ctc - ctc.max(axis=1, keepdims=True), LOG_LEVELS)
        is_near = np.isfinite(SKETCH_LEVELS[behind])
        is_blank = is_near[:, NO_PHONE] & (is_near.sum(axis=1) == 1)
        behind[~is_near] = len(LOG_LEVELS) - 1
        sketches.append(behind[~(is_blank & np.append(False, is_blank[:-1]))])
        codes = np.hstack(
            [_codes(ctc, LOG_LEVELS), _codes(frames, LOG_LEVELS), _codes(edges, EDGE_LEVELS)]
        )
        blobs.append(zlib.compress(codes.T.tobytes(), 9))
    sketch_ends, ends = (
        np.array(list(itertools.accumulate(map(len, parts)))) for parts in (sketches, blobs)
    )
    return np.vstack(sketches), sketch_ends, np.frombuffer(b"".join(blobs), np.uint8), ends


def _codes(values: Frames, levels: Frames) -> NDArray[np.uint8]:
    return np.abs(values[..., None] - levels).argmin(axis=-1).astype(np.uint8)
