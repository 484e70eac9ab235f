"""The public form of a stream."""

from uvplugin.audio.convert import Audio
from uvplugin.result import Result
from uvplugin.streaming.recognizer import OnlineRecognizer


class Stream:
    """Results do not depend on how the audio is cut into chunks. Made by ``Recognizer.stream``."""

    def __init__(self, recognitions: OnlineRecognizer, area: str | None) -> None:
        self._recognitions = recognitions
        self._area = area

    def reset(self) -> None:
        self._recognitions.reset()

    @property
    def time_s(self) -> float:
        """How much audio has been consumed."""
        return self._recognitions.time_s

    def accept(self, audio: Audio) -> list[Result]:
        """Float or int16 samples, shaped (n,) or (n, n_channels). Returns what became final."""
        return [
            recognition.placed(self._area).result
            for recognition in self._recognitions.accept(audio)
        ]

    def finish(self) -> list[Result]:
        return [
            recognition.placed(self._area).result for recognition in self._recognitions.finish()
        ]
