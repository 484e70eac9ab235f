"""Joins the recogniser and the bus for one running listener of OpenVoiceOS."""

import contextlib
import functools
import logging
import math
import threading
import time
from typing import Any

import numpy as np
from ovos_config import Configuration
from ovos_plugin_manager.stt import OVOSSTTFactory
from ovos_plugin_manager.templates.stt import StreamingSTT
from ovos_plugin_manager.utils.audio import AudioData

from uvplugin.audio import SAMPLE_RATE
from uvplugin.config import Config
from uvplugin.config.hosts import OvosSettings
from uvplugin.dialogue.dialogue import Ask, Refuse
from uvplugin.hosts.message import Message
from uvplugin.hosts.ovos.bus import COMMAND, BusMessage, OvosBus, bus_message, speak
from uvplugin.hosts.ovos.protocol import CLAIM, DEVICE, GUARD, HANDLED
from uvplugin.plugins.ovos import microphone
from uvplugin.service.conversation import Origin
from uvplugin.service.handoff import SttRequest, TranscriptHandoff
from uvplugin.service.service import Service

WOKEN_S = 0.3  # the bus may tell of the wake word only after a short clip has been heard
RELISTEN_S = 0.3

Transcriptions = list[tuple[str, float]]

log = logging.getLogger(__name__)


class Capture:
    """After a wake word, the listener's first chunks are from before it noticed the word.

    They hold the end of that word, or already the command, so it is heard with them and without.
    """

    def __init__(
        self, handoff: TranscriptHandoff, sample_rate: int, n_rewound: int, awake_s: float
    ) -> None:
        self.sample_rate = sample_rate
        self.chunks: list[bytes] = []
        self.requests = {
            start: handoff.open(sample_rate, awake_s, is_spare=start > 0)
            for start in {0, n_rewound}
        }

    def accept(self, chunk: bytes) -> None:
        for start, request in self.requests.items():
            if len(self.chunks) >= start:
                request.accept(np.frombuffer(chunk, "<i2"))
        self.chunks.append(chunk)


class Listener:
    def __init__(self, config: Config) -> None:
        self._settings = config.hosts.ovos or OvosSettings()
        self._bus = OvosBus(self._settings, is_plugin=True)
        self._woken = threading.Event()
        self._awake_until = -math.inf  # by our own wake phrases, when it listens continuously
        self._general: Any = None
        self._service = Service(config, "microphone", self._bus)
        self._handoff = TranscriptHandoff(self._service, self._bus.name, hides_urgent=False)
        self._bus.handlers |= {
            CLAIM: self._claim,
            "recognizer_loop:record_begin": lambda _: self._woken.set(),
            "recognizer_loop:record_end": lambda _: self._woken.clear(),
        }
        self._service.start()
        self._watcher = functools.partial(self._service.microphones.note, self._service.origin.room)
        microphone.watchers.append(self._watcher)
        self._clock = threading.Thread(target=self._handoff.run, daemon=True)
        self._clock.start()
        if Configuration().get("stt", {}).get("fallback_module"):
            log.warning('the listener streams all audio to stt.fallback_module; set that to ""')
        is_continuous = microphone.is_continuous()
        if is_continuous and Configuration()["listener"]["VAD"].get("module") != "uvplugin-vad":
            log.warning("set listener.VAD.module to uvplugin-vad, or short words will be lost")
        if name := self._settings.general_stt:
            try:
                self._general = OVOSSTTFactory.create({**Configuration()["stt"], "module": name})
            except Exception as error:  # it is any plugin's constructor
                self._service.health.set("general_stt", f"{name} cannot be loaded ({error!r})")

    def close(self) -> None:
        microphone.watchers.remove(self._watcher)
        self._service.stopping.set()
        self._clock.join()
        self._service.close()

    def record(self) -> Capture:
        settings = Configuration().get("listener", {})
        if microphone.is_continuous():
            n_rewound, awake_s = 0, max(self._awake_until - time.monotonic(), 0)
        else:  # the last rewound chunk is kept, as the wake word was noticed in it
            n_rewound, awake_s = max(settings.get("utterance_chunks_to_rewind", 2) - 1, 0), math.inf
        return Capture(self._handoff, settings.get("sample_rate", SAMPLE_RATE), n_rewound, awake_s)

    def transcribe(self, capture: Capture, lang: str) -> Transcriptions:
        whole, trimmed = (capture.requests[pick(capture.requests)] for pick in (min, max))
        decision = whole.finish()
        if is_continuous := microphone.is_continuous():
            self._awake_until = time.monotonic() + whole.live.awake_s
        is_woken = decision != "accept" and not is_continuous and self._woken.wait(WOKEN_S)
        request = whole
        is_better = is_woken and (decision == "reject" or trimmed.finish() == "accept")
        if is_better and (trimmed.has_call or not whole.has_call):
            request, trimmed.call = trimmed, whole.call
        if (found := self._verified(request)) or not (is_woken and request.is_other_speech):
            return found
        return self._ask_general(capture, lang)

    def transcribe_clip(self, audio: AudioData) -> Transcriptions:
        request = self._handoff.open(SAMPLE_RATE)
        request.accept(np.frombuffer(audio.get_raw_data(SAMPLE_RATE, 2), "<i2"))
        return self._verified(request)

    def _verified(self, request: SttRequest) -> Transcriptions:
        text, confidence = self._handoff.transcript(request)
        if not text and self._handoff.is_asking:
            self._listen_again_soon()
        return [(text, confidence)] if text else []

    def _ask_general(self, capture: Capture, lang: str) -> Transcriptions:
        """Falls back on the general recogniser, but only once the mapped skills are guarded."""
        if self._general is None:
            return []
        try:
            reply = self._bus.request(GUARD, {"types": [COMMAND, *self._settings.skills.values()]})
            problem = None if reply.get("works") else "this ovos-core ignores uvplugin-guard"
        except OSError:
            problem = "enable uvplugin-guard under intent_transformers"
        self._service.health.set("general_stt", problem and f"not used: {problem}")
        if problem:
            return []
        if isinstance(self._general, StreamingSTT):
            self._general.stream_start(lang)
            for chunk in capture.chunks:
                self._general.stream_data(chunk)
            return self._general.transcribe(None, lang)
        audio = AudioData(b"".join(capture.chunks), capture.sample_rate, 2)
        return self._general.transcribe(audio, lang)

    def _claim(self, data: dict[str, Any]) -> BusMessage:
        text, device = str(data.get("text")), str(data.get("device"))
        messages: list[BusMessage] | None = None
        if transcript := self._handoff.claim(text):
            origin = self._service.origin if device == DEVICE else Origin(name=device)
            origin = origin._replace(device=device if self._bus.can_speak else None)
            messages = [bus_message(HANDLED)]
            # A call for help goes over the bus by itself, and is tried until ovos-core has it.
            for event in (events := self._handoff.resolve(transcript, origin)):
                match event:
                    case Message():
                        messages = self._bus.messages(event)
                    case Ask(question):
                        messages = [speak(question, is_question=True), *messages]
                    case Refuse(why):
                        messages = [speak(why), *messages]
            if not events:
                self._listen_again_soon()
        return bus_message(str(data.get("reply_to")), {"messages": messages})

    def _listen_again_soon(self) -> None:
        """The listener gives up on a silent user sooner than a question does."""

        def listen() -> None:
            now = time.monotonic()
            # After the host's speech, and in continuous mode, it listens by itself.
            will_listen = self._service.speech.overlaps(now, now) or microphone.is_continuous()
            if self._handoff.is_awaiting(DEVICE, now) and not will_listen:
                with contextlib.suppress(OSError):
                    self._bus.emit(bus_message("mycroft.mic.listen"))

        threading.Timer(RELISTEN_S, listen).start()
