"""Provides the wake-word plugin for OpenVoiceOS's listener."""

from typing import Any

import numpy as np
from ovos_config import Configuration
from ovos_plugin_manager.templates.hotwords import HotWordEngine

from uvplugin.audio import SAMPLE_RATE
from uvplugin.model_bundle import ModelBundle
from uvplugin.plugins.ovos import microphone
from uvplugin.settings import Settings
from uvplugin.streaming.wake import WakeDetector
from uvplugin.streaming.wake_stream import WakeStream


class WakeWord(HotWordEngine):
    """Listens for ``wake`` in its settings, or else for its own name."""

    def __init__(self, key_phrase: str, config: dict[str, Any] | None = None) -> None:
        super().__init__(key_phrase, config)
        given = {
            key: self.config[key] for key in self.config.keys() & {"wake", "false_accepts_per_hour"}
        }
        settings = Settings(**{"wake": self.key_phrase.replace("_", " ")} | given)
        self._phrases = WakeDetector(settings, ModelBundle(), {})
        self._sample_rate = Configuration().get("listener", {}).get("sample_rate", SAMPLE_RATE)
        self.reset()

    def reset(self) -> None:
        self._stream = WakeStream(self._phrases, self._sample_rate)
        self._is_found = False

    def update(self, chunk: bytes) -> None:
        microphone.note(chunk)
        self._is_found |= bool(self._stream.accept(np.frombuffer(chunk, "<i2", len(chunk) // 2)))

    def found_wake_word(self) -> bool:
        is_found, self._is_found = self._is_found, False
        return is_found
