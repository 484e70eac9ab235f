"""The public form of a stream."""

from uvplugin.audio.convert import Audio
from uvplugin.result import Result
from uvplugin.stream.verdicts import Verdicts


class Stream:
    """Results do not depend on how the audio is cut into chunks. Made by ``Recognizer.stream``."""

    def __init__(self, verdicts: Verdicts, area: str | None) -> None:
        self._verdicts = verdicts
        self._area = area

    def reset(self) -> None:
        self._verdicts.reset()

    @property
    def time_s(self) -> float:
        """How much audio has been consumed."""
        return self._verdicts.time_s

    def accept(self, audio: Audio) -> list[Result]:
        """Float or int16 samples, shaped (n,) or (n, n_channels). Returns what became final."""
        return [verdict.placed(self._area).result for verdict in self._verdicts.accept(audio)]

    def finish(self) -> list[Result]:
        return [verdict.placed(self._area).result for verdict in self._verdicts.finish()]
