"""Takes one stretch of a stream through whichever engine is in force."""

from collections.abc import Callable
from typing import NamedTuple

from uvplugin.acoustic.endpointer import Utterance
from uvplugin.acoustic.features import Frames
from uvplugin.acoustic.network import OPENS
from uvplugin.engine import Engine
from uvplugin.stream.patience import OTHER_STEPS, Patience
from uvplugin.stream.splice import Splicer
from uvplugin.stream.wake import WakePhrases
from uvplugin.verdict import Verdict


class Setup(NamedTuple):
    """What is in force. A reload replaces it whole."""

    engine: Engine
    patience: Patience
    wake: WakePhrases | None
    wake_steps: float


class Hearer:
    def __init__(self, setup: Callable[[], Setup], is_clip: bool) -> None:
        self._setup = setup
        self._is_clip = is_clip
        self._splicer = Splicer()

    def verdict(self, log_mels: Frames, utterance: Utterance) -> Verdict:
        engine = self._setup().engine
        if talk := self._splicer.talk(engine, log_mels, utterance):
            return talk
        sound = engine.hear(log_mels, utterance.first_step, utterance.long_pauses)
        if utterance.woken_at > utterance.first_step:
            n_steps = len(sound.phones.ctc)
            sound = sound.between(min(utterance.woken_at - sound.first_step, n_steps - 1), n_steps)
            sound = sound._replace(phones=sound.phones.granting(OPENS))
        verdict = engine.judge(sound, utterance)
        # Which pauses of a clip get judged depends on its chunks, so nothing may build on them.
        if not self._is_clip:
            self._splicer.note(engine, verdict)
        return verdict

    def pause_over_talk(self, verdict: Verdict) -> float:
        """How long a nearer voice must be silent after it."""
        wanted = self._setup().patience.after(verdict, is_amid_talk=True)
        return max(wanted, OTHER_STEPS) if self._is_clip else wanted
