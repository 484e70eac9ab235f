"""Detects speech for OpenVoiceOS's continuous listening, keeping short words and first sounds.

The listener starts a recording after 0.3 s of speech. It then runs the chunks before that through
the detector again, and ends the recording at the first that is silent, losing the rest.
"""

from collections import deque
from typing import Any

import numpy as np
from ovos_plugin_manager.templates.vad import VADEngine

from uvplugin.plugins.ovos import microphone
from uvplugin.vad.detector import SpeechDetector
from uvplugin.vad.segmenter import Segmenter

SHORTEST_S = 0.45  # any speech is reported as at least this long
MAX_REWOUND = 64


class Detector(VADEngine):
    def __init__(
        self, config: dict[str, Any] | None = None, sample_rate: int | None = None
    ) -> None:
        super().__init__(config, sample_rate)
        self._segmenter = Segmenter(SpeechDetector(), self.sample_rate)
        self._seen: deque[bytes] = deque(maxlen=MAX_REWOUND)
        self._held_to_s = 0.0
        self._is_speech = False
        self._hears_all = microphone.is_continuous()

    def is_silence(self, chunk: bytes) -> bool:
        if any(chunk is seen for seen in self._seen):  # rewound: it is part of the recording
            return False
        self._seen.append(chunk)
        if self._hears_all:
            microphone.note(chunk)
        segmenter, start_s = self._segmenter, self._segmenter.time_s
        list(segmenter.accept(np.frombuffer(chunk, "<i2", len(chunk) // 2)))
        has_speech = segmenter.segment is not None
        if segmenter.segment:
            segmenter.close(segmenter.segment.speech_end)
            if not self._is_speech:
                self._held_to_s = start_s + SHORTEST_S
        self._is_speech = has_speech or start_s < self._held_to_s
        return not self._is_speech
