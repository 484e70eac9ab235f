"""Gives programs a stream that they push audio into."""

from uvplugin.audio.convert import Audio
from uvplugin.decision.policy import placed
from uvplugin.result import Result
from uvplugin.streaming.recognizer import OnlineRecognizer


class Stream:
    """Results do not depend on how the audio is cut into chunks. Made by ``Recognizer.stream``."""

    def __init__(self, online: OnlineRecognizer, area: str | None) -> None:
        self._online = online
        self._area = area

    def reset(self) -> None:
        self._online.reset()

    @property
    def time_s(self) -> float:
        """How much audio has been consumed."""
        return self._online.time_s

    def accept(self, audio: Audio) -> list[Result]:
        """Float or int16 samples, shaped (n,) or (n, n_channels). Returns what became final."""
        return [placed(one, self._area).result for one in self._online.accept(audio)]

    def finish(self) -> list[Result]:
        return [placed(one, self._area).result for one in self._online.finish()]
