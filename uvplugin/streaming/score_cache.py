"""Spares the networks the part of an utterance that has already proved to be other talk."""

import math

import numpy as np

from uvplugin.acoustic.features import STRIDE, Frames
from uvplugin.acoustic.model import MIN_STEPS
from uvplugin.acoustic.scores import AcousticScores
from uvplugin.decision.recognition import Recognition
from uvplugin.engine import Engine
from uvplugin.vad.segmenter import Segment

CONTEXT_STEPS = MIN_STEPS // 2  # on each side of the seam
FAR_LOG_ODDS = -10.0
MIN_PHONES = 20  # in noise, fewer may be a part of a command, and badly heard
# Beside sound that is this much louder, the network may leave out the talk that it heard before.
LOUDER_NATS = 1.0


class Splicer:
    """A spliced sound can only confirm that it is talk. Anything closer is heard again whole."""

    def __init__(self) -> None:
        self._talk: tuple[Engine, AcousticScores] | None = None

    def note(self, engine: Engine, recognition: Recognition) -> None:
        assert recognition.evidence is not None
        scores, utterance = recognition.evidence
        # Splicing would lose about one in a hundred calls for help that lie inside talk.
        if not engine.has_urgent and _is_far(recognition) and _is_plain(utterance):
            self._talk = engine, scores

    def talk(self, engine: Engine, log_mels: Frames, utterance: Segment) -> Recognition | None:
        """The verdict on ``utterance``, if it is all of the talk that was noted last, and more."""
        if self._talk is None or self._talk[0] is not engine or not _is_plain(utterance):
            return None
        known = self._talk[1]
        n_before = utterance.first_step - known.first_step
        if not 0 <= n_before <= known.phones.spikes()[0]:
            return None
        n_known = len(known.phones.ctc) - n_before
        old, new = np.split(log_mels, [STRIDE * n_known])
        if n_known < 2 * MIN_STEPS or not len(new) or new.max() > old.max() + LOUDER_NATS:
            return None
        start = n_known - 2 * CONTEXT_STEPS
        rest = engine.score(log_mels[STRIDE * start :], utterance.first_step + start)
        scores = known.spliced(rest, utterance.first_step, rest.first_step + CONTEXT_STEPS)
        self.note(engine, recognition := engine.judge(scores, utterance))
        return recognition if _is_far(recognition) else None


def _is_far(recognition: Recognition) -> bool:
    log_odds = recognition.result.measures.get("log_odds", -math.inf)
    return (
        recognition.is_talk
        and len(recognition.phone_steps) >= MIN_PHONES
        and log_odds < FAR_LOG_ODDS
    )


def _is_plain(utterance: Segment) -> bool:
    """Whether its sound has a row for each of its steps, as the network heard it."""
    return utterance.woken_at <= utterance.first_step and not utterance.long_pauses
