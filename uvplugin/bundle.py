"""Everything that is read from a model folder, shared by every vocabulary."""

import functools
from pathlib import Path

from uvplugin.acoustic.detector import SpeechDetector
from uvplugin.acoustic.sound import Networks
from uvplugin.model import PACKAGED
from uvplugin.verify.bayes import Verifier
from uvplugin.voice.cache import WordCache
from uvplugin.voice.takes import TakeReader
from uvplugin.voice.verifier import VoiceVerifier


class Bundle:
    def __init__(self, folder: Path | None = None) -> None:
        self._folder = folder or PACKAGED
        self.detector = SpeechDetector()
        self.networks = Networks(self._folder)
        self.verifier = Verifier.load(self._folder)
        self.reader = TakeReader(self.networks, self.detector)

    @functools.cached_property
    def words(self) -> WordCache:
        return WordCache(self.reader, self._folder)

    @functools.cached_property
    def voice_verifier(self) -> VoiceVerifier:
        return VoiceVerifier.load(self._folder)
