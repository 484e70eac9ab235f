"""The speech-to-text plugin for OpenVoiceOS's listener."""

import contextlib
import dataclasses
import logging
import threading
import time
from collections.abc import Iterable
from pathlib import Path
from typing import Any

import numpy as np
from ovos_bus_client.conf import load_message_bus_config
from ovos_config import Configuration
from ovos_plugin_manager.stt import OVOSSTTFactory
from ovos_plugin_manager.templates.stt import StreamingSTT, StreamThread
from ovos_plugin_manager.utils.audio import AudioData
from ovos_utils import classproperty
from ovos_utils.log import LOG

from uvplugin.audio import SAMPLE_RATE
from uvplugin.config import Config, load_config
from uvplugin.errors import InputError
from uvplugin.hosts.desk import Desk, Turn
from uvplugin.hosts.ovos.bus import COMMAND, BusMessage, OvosBus, bus_message, speak
from uvplugin.hosts.ovos.protocol import CLAIM, DEVICE, GUARD, NOTHING
from uvplugin.hosts.service import Service
from uvplugin.hosts.settings import OVOS_URL, Address, OvosSettings
from uvplugin.live.dialogue import Act, Ask, Refuse

NAME = "uvplugin-stt"
# An empty list, or an exception, would hand the audio to the listener's fallback recogniser.
REJECTION = [("", 0.0)]
WOKEN_S = 0.3  # the bus may tell of the wake word only after a short clip has been heard
RELISTEN_S = 0.3

Transcriptions = list[tuple[str, float]]

log = logging.getLogger(__name__)


class _Recording(StreamThread):
    def __init__(self, queue: Any, language: str, listener: "_Listener | None") -> None:
        super().__init__(queue, language)
        self.daemon = True
        self._listener = listener
        self.turn: Turn | None = None
        self.chunks: list[bytes] = []

    def handle_audio_stream(self, audio: Iterable[bytes], language: str) -> None:
        if self._listener is None:
            return
        try:
            turn = self._listener.desk.open(self._listener.sample_rate)
            for chunk in audio:
                self.chunks.append(chunk)
                turn.accept(np.frombuffer(chunk, "<i2"))
            self.turn = turn
        except Exception:
            log.exception("rejected an utterance after an internal error")


class VerifiedSTT(StreamingSTT):
    def __init__(self, config: dict[str, Any] | None = None) -> None:
        super().__init__(config)
        self._listener: _Listener | None = None
        self._start()

    @classproperty  # type: ignore[untyped-decorator]
    def available_languages(cls) -> set[str]:
        return {"en-US", "en-GB", "en-AU", "en-CA", "en-IE", "en-IN", "en-NZ", "en-ZA"}

    def create_streaming_thread(self) -> _Recording:
        self._start()
        return _Recording(self.queue, self.lang, self._listener)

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
            self._listener.service.close()

    def _transcribe(self, audio: Any, lang: str | None) -> Transcriptions:
        if audio is not None:  # a whole clip, sent over the bus
            if (listener := self._listener) is None:
                return []
            turn = listener.desk.open(SAMPLE_RATE)
            turn.accept(np.frombuffer(audio.get_raw_data(SAMPLE_RATE, 2), "<i2"))
            return listener.verified(turn)
        recording: _Recording | None = self.stream
        self.stream_stop()
        if self._listener is None or recording is None or recording.turn is None:
            return []
        found = self._listener.verified(recording.turn)
        return found or self._listener.general(recording.turn, recording.chunks, lang or self.lang)

    def _start(self) -> None:
        """An exception would end the listener, so a fault is logged, and tried again later."""
        if self._listener is None:
            _forward_log()
            try:
                self._listener = _Listener(_config(self.config))
            except InputError as error:
                log.error("%s; nothing is recognised until that is mended", error)


class _Listener:
    """The engine and the bus, as one running listener uses them."""

    def __init__(self, config: Config) -> None:
        self._settings = config.hosts.ovos or OvosSettings()
        self._bus = OvosBus(self._settings, is_plugin=True)
        self._woken = threading.Event()
        self._general: Any = None
        self._area = config.area
        self.sample_rate = Configuration().get("listener", {}).get("sample_rate", SAMPLE_RATE)
        self.service = Service(config, self._bus)
        self.desk = Desk(self.service, self._bus.name, hides_urgent=False)
        self._bus.handlers |= {
            CLAIM: self._claim,
            "recognizer_loop:record_begin": lambda _: self._woken.set(),
            "recognizer_loop:record_end": lambda _: self._woken.clear(),
        }
        self.service.start()
        threading.Thread(target=self.desk.run, daemon=True).start()
        if Configuration().get("stt", {}).get("fallback_module"):
            log.warning('the listener streams all audio to stt.fallback_module; set that to ""')
        if _is_continuous() and Configuration()["listener"]["VAD"].get("module") != "uvplugin-vad":
            log.warning("set listener.VAD.module to uvplugin-vad, or short words will be lost")
        if name := self._settings.general_stt:
            try:
                self._general = OVOSSTTFactory.create({**Configuration()["stt"], "module": name})
            except Exception as error:  # it is any plugin's constructor
                self.service.health.set("general_stt", f"{name} cannot be loaded ({error!r})")

    def verified(self, turn: Turn) -> Transcriptions:
        text, confidence = self.desk.transcript(turn)
        if not text and self.desk.is_asking:
            self._listen_again_soon()
        return [(text, confidence)] if text else []

    def general(self, turn: Turn, chunks: list[bytes], lang: str) -> Transcriptions:
        """Only for the user's own speech, after a wake word, and with the mapped skills guarded."""
        if not (self._general and turn.is_other_speech) or _is_continuous():
            return []
        if not self._woken.wait(WOKEN_S):
            return []
        try:
            self._bus.request(GUARD, {"types": [COMMAND, *self._settings.skills.values()]})
        except OSError:
            problem = "not used: enable uvplugin-guard under intent_transformers"
            self.service.health.set("general_stt", problem)
            return []
        self.service.health.set("general_stt", None)
        if isinstance(self._general, StreamingSTT):
            self._general.stream_start(lang)
            for chunk in chunks:
                self._general.stream_data(chunk)
            return self._general.transcribe(None, lang)
        return self._general.transcribe(AudioData(b"".join(chunks), self.sample_rate, 2), lang)

    def _claim(self, data: dict[str, Any]) -> BusMessage:
        text, device = str(data.get("text")), str(data.get("device"))
        messages: list[BusMessage] | None = None
        if ticket := self.desk.claim(text):
            area = self._area if device == DEVICE else None
            match self.desk.resolve(ticket, device if self._bus.can_speak else None, area):
                case Act(verdict):
                    messages = self._bus.messages(
                        self.service.deliver(verdict, ticket.time, self._bus.name)
                    )
                case Ask(question):
                    messages = [speak(question, is_question=True), bus_message(NOTHING)]
                case Refuse(why):
                    messages = [speak(why), bus_message(NOTHING)]
                case None:
                    messages = [bus_message(NOTHING)]
                    self._listen_again_soon()
        return bus_message(str(data.get("reply_to")), {"messages": messages})

    def _listen_again_soon(self) -> None:
        """The listener gives up on a silent user sooner than a question does."""

        def listen() -> None:
            now = time.monotonic()
            is_speaking = self.service.speech.overlaps(now, now)  # it will listen by itself
            if self.desk.is_awaiting(DEVICE, now) and not (is_speaking or _is_continuous()):
                with contextlib.suppress(OSError):
                    self._bus.emit(bus_message("mycroft.mic.listen"))

        threading.Timer(RELISTEN_S, listen).start()


def _is_continuous() -> bool:
    return bool(Configuration().get("listener", {}).get("continuous_listen"))


def _config(given: dict[str, Any]) -> Config:
    """From ``config`` and ``intents`` in mycroft.conf, on the bus that OpenVoiceOS itself uses."""
    config = load_config(Path(given["config"]).expanduser()) if given.get("config") else Config()
    named = given.get("intents") or []
    paths = tuple(
        Path(path).expanduser() for path in ([named] if isinstance(named, str) else named)
    )
    if not (intents := paths or config.intents):
        raise InputError(f"stt.{NAME}: expected 'intents', or a 'config' file that names them")
    bus = load_message_bus_config()
    host = {"0.0.0.0": "127.0.0.1"}.get(bus.host, bus.host)
    url = Address.parse(f"ws{'s' * bool(bus.ssl)}://{host}:{bus.port}{bus.route}", OVOS_URL)
    ovos = dataclasses.replace(config.hosts.ovos or OvosSettings(), url=url)
    return dataclasses.replace(
        config, intents=intents, hosts=dataclasses.replace(config.hosts, ovos=ovos)
    )


class _ToOvosLog(logging.Handler):
    def emit(self, record: logging.LogRecord) -> None:
        getattr(LOG, record.levelname.lower())(f"uvplugin: {self.format(record)}")


def _forward_log() -> None:
    if not (ours := logging.getLogger("uvplugin")).handlers:
        ours.addHandler(_ToOvosLog())
        ours.setLevel(logging.INFO)
