"""Provides the speech-to-text plugin for OpenVoiceOS's listener."""

import dataclasses
import logging
from collections.abc import Iterable
from pathlib import Path
from typing import Any

from ovos_bus_client.conf import load_message_bus_config
from ovos_config import Configuration
from ovos_plugin_manager.templates.stt import StreamingSTT, StreamThread
from ovos_utils import classproperty
from ovos_utils.log import LOG

from uvplugin.config import Config, load_config
from uvplugin.config.address import Address
from uvplugin.config.hosts import OVOS_URL, OvosSettings
from uvplugin.errors import InputError
from uvplugin.hosts.ovos.protocol import ENCRYPTED
from uvplugin.plugins.ovos.listener import Capture, Listener, Transcriptions

NAME = "uvplugin-stt"
# An empty list, or an exception, would hand the audio to the listener's fallback recogniser.
REJECTION = [("", 0.0)]

log = logging.getLogger(__name__)


class _Thread(StreamThread):
    def __init__(self, queue: Any, language: str, listener: Listener | None) -> None:
        super().__init__(queue, language)
        self.daemon = True
        self._listener = listener
        self.capture: Capture | None = None  # once it has been heard whole

    def handle_audio_stream(self, audio: Iterable[bytes], language: str) -> None:
        if self._listener is None:
            return
        try:
            capture = self._listener.record()
            for chunk in audio:
                capture.accept(chunk)
            self.capture = capture
        except Exception:
            log.exception("rejected an utterance after an internal error")


class VerifiedSTT(StreamingSTT):
    def __init__(self, config: dict[str, Any] | None = None) -> None:
        super().__init__(config)
        self._listener: Listener | None = None
        self._start()

    @classproperty  # type: ignore[untyped-decorator]
    def available_languages(cls) -> set[str]:
        return {"en-US", "en-GB", "en-AU", "en-CA", "en-IE", "en-IN", "en-NZ", "en-ZA"}

    def create_streaming_thread(self) -> _Thread:
        self._start()
        return _Thread(self.queue, self.lang, self._listener)

    def stream_data(self, data: bytes) -> None:
        if queue := getattr(self, "queue", None):  # the listener restarts streams from any thread
            queue.put(data)

    def execute(self, audio: Any = None, language: str | None = None) -> str:
        return self.transcribe(audio, language)[0][0]

    def transcribe(self, audio: Any = None, lang: str | None = None) -> Transcriptions:
        try:
            return self._transcribe(audio, lang) or REJECTION
        except Exception:
            log.exception("rejected an utterance after an internal error")
            return REJECTION

    def shutdown(self) -> None:
        self.stream_stop()
        if self._listener:
            self._listener.close()

    def _transcribe(self, audio: Any, lang: str | None) -> Transcriptions:
        if audio is not None:  # a whole clip, sent over the bus
            return self._listener.transcribe_clip(audio) if self._listener else []
        thread: _Thread | None = self.stream
        self.stream_stop()
        if self._listener is None or thread is None or thread.capture is None:
            return []
        return self._listener.transcribe(thread.capture, lang or self.lang)

    def _start(self) -> None:
        """An exception would end the listener, so a fault is logged, and tried again later."""
        if self._listener is None:
            _forward_log()
            try:
                self._listener = Listener(_config(self.config))
            except InputError as error:
                log.error("%s; nothing is recognised until that is mended", error)


def _config(given: dict[str, Any]) -> Config:
    """Reads ``config`` and ``intents`` from mycroft.conf, and uses OpenVoiceOS's own bus."""
    config = load_config(Path(given["config"]).expanduser()) if given.get("config") else Config()
    named = given.get("intents") or []
    paths = [named] if isinstance(named, str) else named
    if not (intents := tuple(Path(path).expanduser() for path in paths) or config.intents):
        raise InputError(f"stt.{NAME}: expected 'intents', or a 'config' file that names them")
    if Configuration().get("websocket", {}).get("secret_key"):
        raise InputError(ENCRYPTED)
    bus = load_message_bus_config()
    host = {"0.0.0.0": "127.0.0.1"}.get(bus.host, bus.host)
    url = Address.parse(f"ws{'s' * bool(bus.ssl)}://{host}:{bus.port}{bus.route}", OVOS_URL)
    ovos = dataclasses.replace(config.hosts.ovos or OvosSettings(), url=url)
    hosts = dataclasses.replace(config.hosts, ovos=ovos)
    return dataclasses.replace(config, intents=intents, hosts=hosts)


class _ToOvosLog(logging.Handler):
    def emit(self, record: logging.LogRecord) -> None:
        getattr(LOG, record.levelname.lower())(f"uvplugin: {self.format(record)}")


def _forward_log() -> None:
    if not (ours := logging.getLogger("uvplugin")).handlers:
        ours.addHandler(_ToOvosLog())
        ours.setLevel(logging.INFO)
