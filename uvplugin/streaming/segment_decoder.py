"""Takes one stretch of a stream through whichever engine is in force."""

from collections.abc import Callable
from typing import NamedTuple

from uvplugin.acoustic.features import Frames
from uvplugin.acoustic.scores import OPENS
from uvplugin.decision.recognition import Recognition
from uvplugin.engine import Engine
from uvplugin.streaming.endpoint import OTHER_STEPS, EndpointRules
from uvplugin.streaming.score_cache import Splicer
from uvplugin.streaming.wake import WakePhrases
from uvplugin.vad.segmenter import Segment


class RecognizerState(NamedTuple):
    """What is in force. A reload replaces it whole."""

    engine: Engine
    patience: EndpointRules
    wake: WakePhrases | None
    wake_steps: float


class SegmentDecoder:
    def __init__(self, setup: Callable[[], RecognizerState], is_clip: bool) -> None:
        self._setup = setup
        self._is_clip = is_clip
        self._splicer = Splicer()

    def recognition(self, log_mels: Frames, utterance: Segment) -> Recognition:
        engine = self._setup().engine
        if talk := self._splicer.talk(engine, log_mels, utterance):
            return talk
        sound = engine.score(log_mels, utterance.first_step, utterance.long_pauses)
        if utterance.woken_at > utterance.first_step:
            n_steps = len(sound.phones.ctc)
            sound = sound.between(min(utterance.woken_at - sound.first_step, n_steps - 1), n_steps)
            sound = sound._replace(phones=sound.phones.granting(OPENS))
        recognition = engine.judge(sound, utterance)
        # Which pauses of a clip get judged depends on its chunks, so nothing may build on them.
        if not self._is_clip:
            self._splicer.note(engine, recognition)
        return recognition

    def pause_over_talk(self, recognition: Recognition) -> float:
        """How long a nearer voice must be silent after it."""
        wanted = self._setup().patience.after(recognition, is_amid_talk=True)
        return max(wanted, OTHER_STEPS) if self._is_clip else wanted
