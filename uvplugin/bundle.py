"""Everything that is read from a model folder, shared by every vocabulary."""

import functools
from pathlib import Path

from uvplugin.acoustic.detector import SpeechDetector
from uvplugin.acoustic.sound import Networks
from uvplugin.cache import digest
from uvplugin.model import PACKAGED
from uvplugin.verify import bank
from uvplugin.verify.bayes import NETWORK_FILE, STATISTICS_FILE, Verifier
from uvplugin.voice.cache import WordCache
from uvplugin.voice.takes import TakeReader
from uvplugin.voice.verifier import VoiceVerifier


class Bundle:
    def __init__(self, folder: Path | None = None) -> None:
        self.folder = folder or PACKAGED
        self.detector = SpeechDetector()
        self.networks = Networks(self.folder)
        self.verifier = Verifier(self.folder)
        self.reader = TakeReader(self.networks, self.detector)

    @functools.cached_property
    def digest(self) -> bytes:
        """Of what a rehearsal depends on."""
        return digest(
            self.folder / name for name in (STATISTICS_FILE, NETWORK_FILE, bank.FILE_NAME)
        )

    @functools.cached_property
    def words(self) -> WordCache:
        return WordCache(self.reader, self.folder)

    @functools.cached_property
    def voice_verifier(self) -> VoiceVerifier:
        return VoiceVerifier.load(self.folder)
