"""An utterance as it stood at one pause, judged only if someone needs to know."""

import dataclasses
from collections.abc import Callable

from uvplugin.acoustic.features import Frames
from uvplugin.decision.recognition import Recognition
from uvplugin.vad.segmenter import Segment


class Look:
    def __init__(
        self,
        judge: Callable[[Frames, Segment], Recognition],
        log_mels: Frames,
        utterance: Segment,
        before: "Look | None",
    ) -> None:
        self.utterance = dataclasses.replace(utterance, long_pauses=list(utterance.long_pauses))
        self._judge, self._log_mels = judge, log_mels
        self._recognition: Recognition | None = None
        self.was_talk: bool = bool(before and before.was_talk)  # when it was last judged

    def recognition(self) -> Recognition:
        if self._recognition is None:
            self._recognition = self._judge(self._log_mels, self.utterance)
            self.was_talk = self._recognition.is_talk
        return self._recognition
