"""The OpenVoiceOS message bus."""

import contextlib
import uuid
from collections.abc import Callable
from typing import Any

from uvplugin.config.hosts import OvosSettings
from uvplugin.hosts.delivery import Message, UnconfirmedError
from uvplugin.hosts.host import Host
from uvplugin.hosts.json_socket import JsonSocket, require_websocket
from uvplugin.hosts.ovos.protocol import DEVICE
from uvplugin.live.health import OFFLINE

COMMAND = "uvplugin.command"
CONTEXT = "uvplugin.context"
HEALTH = "uvplugin.health"
SESSION = {"session_id": DEVICE}
LANG = "en-US"
POLL_S = 0.25

BusMessage = dict[str, Any]
Handler = Callable[[dict[str, Any]], BusMessage | None]  # from a message's data to a reply


def bus_message(kind: str, data: dict[str, Any] | None = None, **context: Any) -> BusMessage:
    context = {"source": "uvplugin", "session": SESSION, "id": str(uuid.uuid4())} | context
    return {"type": kind, "data": data or {}, "context": context}


def speak(text: str, is_question: bool = False) -> BusMessage:
    return bus_message("speak", {"utterance": text, "expect_response": is_question, "lang": LANG})


class OvosBus(Host):
    """Each message goes over a new connection, whose handshake shows that the bus is awake."""

    name = "ovos"

    def __init__(self, settings: OvosSettings, is_plugin: bool = False) -> None:
        super().__init__()
        require_websocket("hosts.ovos", "ovos")
        self._settings = settings
        self._is_plugin = is_plugin
        self.can_speak = settings.questions
        self.handlers: dict[str, Handler] = {
            CONTEXT: self._switch,
            f"{HEALTH}.get": lambda _: bus_message(HEALTH, self._site.health.report),
            "recognizer_loop:audio_output_start": lambda _: self._site.speech.begin(self),
            "recognizer_loop:audio_output_end": lambda _: self._site.speech.end(self),
            # Each sentence too: a long reading outlasts the limit on one stretch of speech.
            "recognizer_loop:utterance_start": lambda _: self._site.speech.begin(self),
        }

    def check(self) -> str:
        with JsonSocket(self._settings.url) as bus:
            try:
                self._await_core(bus)
            except TimeoutError:
                return "the bus answers, but ovos-core does not"
        return "the bus and ovos-core answer"

    def messages(self, message: Message) -> list[BusMessage]:
        """The command, then the message for its skill if it has one."""
        result, context = message.result, {"id": message.id, "time": message.time}
        found = [bus_message(COMMAND, result.to_dict(), **context)]
        if kind := self._settings.skills.get(result.intent or ""):
            data = {"utterance": result.text, "lang": LANG} | result.slots
            found.append(bus_message(kind, data | {"uvplugin": result.to_dict()}, **context))
        return found

    def send(self, message: Message) -> None:
        if message.handled_by == self.name:
            return
        messages = self.messages(message)
        with JsonSocket(self._settings.url) as bus:
            if message.urgent and (self._is_plugin or len(messages) > 1):
                self._await_core(bus)
            message.check_time()
            self._broadcast(bus, messages)

    def say(self, text: str) -> None:
        self.emit(speak(text))

    def emit(self, message: BusMessage) -> None:
        with JsonSocket(self._settings.url) as bus:
            self._broadcast(bus, [message])

    def request(self, kind: str, data: dict[str, Any]) -> dict[str, Any]:
        with JsonSocket(self._settings.url) as bus:
            return self._request(bus, kind, data)

    def _broadcast(self, bus: JsonSocket, messages: list[BusMessage]) -> None:
        """The bus sends each message back to its sender too."""
        try:
            for message in messages:
                bus.send(message)
            next(echo for echo in bus.messages() if echo == message)
        except OSError as error:
            raise UnconfirmedError(f"the bus did not confirm it ({error})") from error

    def _request(self, bus: JsonSocket, kind: str, data: dict[str, Any]) -> dict[str, Any]:
        bus.send(bus_message(kind, data))
        return next(m for m in bus.messages() if m.get("type") == f"{kind}.response")["data"]

    def _await_core(self, bus: JsonSocket) -> None:
        with contextlib.suppress(TimeoutError):
            if self._request(bus, "mycroft.skills.is_ready", {}).get("status"):
                return
        raise TimeoutError("ovos-core is not ready")

    def _session(self) -> None:
        try:
            with JsonSocket(self._settings.url) as bus:
                self._connected()
                while not self._closing.is_set():
                    if report := self._health_to_show():
                        bus.send(bus_message(HEALTH, report))
                    message = bus.receive(POLL_S)
                    handler, data = self.handlers.get(str(message.get("type"))), message.get("data")
                    if handler and (reply := handler(data if isinstance(data, dict) else {})):
                        bus.send(reply)
                bus.send(bus_message(HEALTH, OFFLINE))
        finally:
            self._site.speech.end(self)
