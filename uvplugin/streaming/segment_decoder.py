"""Takes one segment of a stream through whichever engine is in force."""

import math
from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from uvplugin.acoustic.features import STRIDE, Frames
from uvplugin.acoustic.model import MIN_STEPS
from uvplugin.acoustic.scores import OPENS, AcousticScores
from uvplugin.decision.recognition import Recognition
from uvplugin.engine import Engine
from uvplugin.streaming.endpoint import EndpointRules
from uvplugin.streaming.score_cache import ScoreCache
from uvplugin.streaming.wake import WakeDetector
from uvplugin.vad.segmenter import Segment

# Talk is not scored again from its start once it has so many phones, and is so far from a command.
FAR_PHONES, FAR_LOG_ODDS = 20, -10.0
# Beside speech that is this much louder, the network may leave out the talk that it heard before.
LOUDER_NATS = 1.0


class RecognizerState(NamedTuple):
    """What is in force. A reload or a correction replaces it whole."""

    engine: Engine
    endpoint: EndpointRules
    wake: WakeDetector | None
    wake_steps: float


class SegmentDecoder:
    def __init__(self, state: Callable[[], RecognizerState], is_clip: bool) -> None:
        self.state, self.is_clip = state, is_clip
        self._talk = ScoreCache(MIN_STEPS // 2)

    def recognize(self, log_mels: Frames, segment: Segment) -> Recognition:
        engine, is_woken = self.state().engine, segment.woken_at > segment.first_step
        # Which pauses of a clip get decoded depends on its chunks, so nothing may build on them.
        # Joined scores would also lose about one in a hundred calls for help that lie inside talk.
        may_cache = not (self.is_clip or engine.spotters or segment.long_pauses or is_woken)
        rough = self._more_talk(engine, log_mels, segment.first_step) if may_cache else None
        if rough and _is_far(recognition := engine.recognize(rough, segment)):
            self._talk.keep(engine, rough)
            return recognition
        scores = engine.score(log_mels, segment.first_step, segment.long_pauses)
        if is_woken:
            n_steps = len(scores.phones.ctc)
            start = min(segment.woken_at - scores.first_step, n_steps - 1)
            scores = scores.between(start, n_steps).granting(OPENS)
        recognition = engine.recognize(scores, segment)
        if may_cache and _is_far(recognition):
            self._talk.keep(engine, scores)
        return recognition

    def _more_talk(self, engine: Engine, log_mels: Frames, first: int) -> AcousticScores | None:
        """Rough scores, if the frames hold all of the talk that was kept last, and more like it."""
        known = self._talk.scores
        if (n_known := known.end_step - first) < 2 * MIN_STEPS:
            return None
        old, new = np.split(log_mels, [STRIDE * n_known])
        is_whole = first - known.first_step <= known.phones.spikes()[0]
        if is_whole and len(new) and new.max() <= old.max() + LOUDER_NATS:
            return self._talk.extended(engine, log_mels, first)
        return None


def _is_far(recognition: Recognition) -> bool:
    log_odds = recognition.result.measures.get("log_odds", -math.inf)
    is_long = len(recognition.phone_steps) >= FAR_PHONES
    return recognition.is_talk and is_long and log_odds < FAR_LOG_ODDS
