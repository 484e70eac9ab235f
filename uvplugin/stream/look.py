"""An utterance as it stood at one pause, judged only if someone needs to know."""

import dataclasses
from collections.abc import Callable

from uvplugin.acoustic.endpointer import Utterance
from uvplugin.acoustic.features import Frames
from uvplugin.verdict import Verdict


class Look:
    def __init__(
        self,
        judge: Callable[[Frames, Utterance], Verdict],
        log_mels: Frames,
        utterance: Utterance,
        before: "Look | None",
    ) -> None:
        self.utterance = dataclasses.replace(utterance, long_pauses=list(utterance.long_pauses))
        self._judge, self._log_mels = judge, log_mels
        self._verdict: Verdict | None = None
        self.was_talk: bool = bool(before and before.was_talk)  # when it was last judged

    def verdict(self) -> Verdict:
        if self._verdict is None:
            self._verdict = self._judge(self._log_mels, self.utterance)
            self.was_talk = self._verdict.is_talk
        return self._verdict
