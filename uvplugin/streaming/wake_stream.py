"""Reports wake phrases alone, for hosts that do their own listening after one."""

from uvplugin.acoustic.features import STEP_S
from uvplugin.audio import SAMPLE_RATE
from uvplugin.audio.convert import Audio
from uvplugin.streaming.endpoint import is_talk_over
from uvplugin.streaming.score_cache import ScoreCache
from uvplugin.streaming.wake import CONTEXT_STEPS, WakeDetector
from uvplugin.vad.segmenter import MEMORY_STEPS, Segment, Segmenter


class WakeStream:
    def __init__(self, detector: WakeDetector, sample_rate: int = SAMPLE_RATE) -> None:
        self._detector, self._cache = detector, ScoreCache(CONTEXT_STEPS)
        self._segmenter = Segmenter(detector.engine.bundle.detector, sample_rate)
        self._since = 0

    def accept(self, audio: Audio | None) -> list[tuple[str, float]]:
        """Each phrase's name, and when it ended, in seconds of the stream."""
        found: list[tuple[str, float]] = []

        def is_over(segment: Segment, pause_steps: int) -> bool:
            found.extend(self._detect(is_last=False))
            return is_talk_over(segment, pause_steps)

        list(self._segmenter.accept(audio, is_over, MEMORY_STEPS, may_batch=True))
        return found

    def finish(self) -> list[tuple[str, float]]:
        return self.accept(None) + (self._detect(is_last=True) if self._segmenter.segment else [])

    def _detect(self, is_last: bool) -> list[tuple[str, float]]:
        if not (found := self._detector.detect(self._segmenter, self._cache, self._since, is_last)):
            return []
        self._since = found.end
        return [(found.name, found.end * STEP_S)]
