"""Runs the wake stage of one Wyoming connection, whose audio may go on for ever."""

from collections.abc import Sequence

from wyoming.event import Event
from wyoming.wake import Detection, NotDetected

from uvplugin.audio.convert import Audio
from uvplugin.streaming.wake import WakeDetector
from uvplugin.streaming.wake_stream import WakeStream


class WakeStage:
    def __init__(self, phrases: WakeDetector | None, names: Sequence[str] | None) -> None:
        """No names ask for all."""
        if phrases is None:
            raise ValueError("expected phrases under 'wake' in the configuration")
        self._phrases = phrases
        self._names = names or phrases.names
        self._stream: WakeStream | None = None
        self._has_detected = False

    def start(self, sample_rate: int) -> None:
        self._stream, self._has_detected = WakeStream(self._phrases, sample_rate), False

    def accept(self, audio: Audio) -> Event | None:
        assert self._stream is not None
        return self._detection(self._stream.accept(audio))

    def finish(self, last: Audio | None) -> Event | None:
        stream, self._stream = self._stream, None
        found = stream.accept(last) + stream.finish() if stream and last is not None else []
        reply = self._detection(found)
        was_detected, self._has_detected = self._has_detected, False
        return reply if was_detected else NotDetected().event()

    def _detection(self, found: list[tuple[str, float]]) -> Event | None:
        for name, end_s in found:
            if name in self._names:
                self._has_detected = True
                return Detection(name, round(1000 * end_s)).event()
        return None
