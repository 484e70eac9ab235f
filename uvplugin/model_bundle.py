"""Loads a model folder once, for every set of intents to share."""

import functools
from pathlib import Path

from uvplugin.acoustic.model import AcousticModel
from uvplugin.confidence.enrolled.verifier import VoiceVerifier
from uvplugin.confidence.verifier import NETWORK_FILE, STATISTICS_FILE, Verifier
from uvplugin.enrolled.cache import WordCache
from uvplugin.enrolled.takes import TakeReader
from uvplugin.model import BANK_FILE, PACKAGED
from uvplugin.util.cache import digest
from uvplugin.vad.detector import SpeechDetector


class ModelBundle:
    def __init__(self, folder: Path | None = None) -> None:
        self.folder = folder or PACKAGED
        self.detector = SpeechDetector()
        self.acoustic_model = AcousticModel(self.folder)
        self.verifier = Verifier(self.folder)
        self.reader = TakeReader(self.acoustic_model, self.detector)

    @functools.cached_property
    def digest(self) -> bytes:
        """Of what the calibration depends on."""
        return digest(self.folder / name for name in (STATISTICS_FILE, NETWORK_FILE, BANK_FILE))

    @functools.cached_property
    def words(self) -> WordCache:
        return WordCache(self.reader, self.folder)

    @functools.cached_property
    def voice_verifier(self) -> VoiceVerifier:
        return VoiceVerifier.load(self.folder)
