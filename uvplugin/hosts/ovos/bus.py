"""Sends commands to the OpenVoiceOS message bus, and follows its speech and requests."""

import contextlib
import uuid
from collections import deque
from collections.abc import Callable
from typing import Any

from uvplugin.config.hosts import OvosSettings
from uvplugin.errors import import_extra
from uvplugin.hosts.host import POLL_S, Host
from uvplugin.hosts.json_socket import JsonSocket
from uvplugin.hosts.message import Message
from uvplugin.hosts.ovos.protocol import DEVICE, ENCRYPTED
from uvplugin.hosts.recipient import MAX_WAITING, UnconfirmedError

COMMAND = "uvplugin.command"
ACKNOWLEDGE = "uvplugin.acknowledge"
CONTEXT = "uvplugin.context"
HEALTH = "uvplugin.health"
SESSION = {"session_id": DEVICE}
LANG = "en-US"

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
    unproven = "the bus shows that ovos-core is running, but not that a skill takes the call"

    def __init__(self, settings: OvosSettings, is_plugin: bool = False) -> None:
        super().__init__()
        import_extra("websocket", "hosts.ovos", "ovos")
        self._settings = settings
        self._is_plugin = is_plugin
        self.can_speak = settings.questions
        self._is_encrypted = self._reports_ends = False
        self._left_on_bus: deque[str] = deque(maxlen=MAX_WAITING)
        self.handlers: dict[str, Handler] = {
            CONTEXT: self._switch,
            ACKNOWLEDGE: self._acknowledge,
            f"{HEALTH}.get": self._report_health,
            "speak": self._expect_speech,
            "recognizer_loop:audio_output_start": self._begin_speech,
            "recognizer_loop:audio_output_end": self._end_speech,
            # Each sentence too: a long reading outlasts the limit on one stretch of speech.
            "recognizer_loop:utterance_start": self._begin_speech,
        }

    def check(self) -> str:
        with JsonSocket(self._settings.url) as bus:
            try:
                self._await_core(bus)
            except TimeoutError:
                return "the bus answers, but ovos-core does not"
        return "the bus and ovos-core answer"

    def check_calls(self) -> None:
        with JsonSocket(self._settings.url) as bus:
            self._await_core(bus)

    def messages(self, message: Message) -> list[BusMessage]:
        """Returns the command's message, then the one for its skill if it has one."""
        result, context = message.result, {"id": message.id, "time": message.time}
        fields = result.to_dict() | message.call_fields
        found = [bus_message(COMMAND, fields, **context)]
        if kind := self._settings.skills.get(message.intent):
            data = {"utterance": result.text, "lang": LANG} | result.slots
            found.append(bus_message(kind, data | {"uvplugin": fields}, **context))
        return found

    def send(self, message: Message) -> None:
        if message.handled_by == self.name:
            return
        if self._is_encrypted:
            raise ConnectionError(ENCRYPTED)
        messages = self.messages(message)
        needs_core = self._is_plugin or len(messages) > 1
        with JsonSocket(self._settings.url) as bus:
            if message.call and not needs_core and message.id not in self._left_on_bus:
                self._broadcast(bus, messages)  # a program on the bus need not wait for ovos-core
                self._left_on_bus.append(message.id)
                return self._await_core(bus)
            if message.call or (message.urgent and needs_core):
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
        """Sends them and awaits the last one's echo, as the bus also returns it to its sender."""
        try:
            for message in messages:
                bus.send(message)
            next(echo for echo in bus.messages() if echo == message)
        except OSError as error:
            raise UnconfirmedError(f"the bus did not confirm it ({error})") from error

    def _request(self, bus: JsonSocket, kind: str, data: dict[str, Any]) -> dict[str, Any]:
        bus.send(bus_message(kind, data))
        messages = map(self._plain, bus.messages())
        return next(m for m in messages if m.get("type") == f"{kind}.response")["data"]

    def _plain(self, message: BusMessage) -> BusMessage:
        if "ciphertext" in message:
            self._is_encrypted = True
            raise PermissionError(ENCRYPTED)
        return message

    def _report_health(self, _: dict[str, Any]) -> BusMessage | None:
        return bus_message(HEALTH, self._health.report) if self._context.shows_health else None

    def _expect_speech(self, data: dict[str, Any]) -> None:
        if isinstance(text := data.get("utterance"), str):
            self._speech.expect(self, text, self._reports_ends)

    def _begin_speech(self, data: dict[str, Any]) -> None:
        self._expect_speech(data)
        self._speech.begin(self)

    def _end_speech(self, _: dict[str, Any]) -> None:
        self._reports_ends = True
        self._speech.end(self)

    def _await_core(self, bus: JsonSocket) -> None:
        with contextlib.suppress(TimeoutError):
            if self._request(bus, "mycroft.skills.is_ready", {}).get("status"):
                return
        raise TimeoutError("ovos-core is not ready, or has websocket.secret_key set")

    def _session(self) -> None:
        try:
            with JsonSocket(self._settings.url) as bus:
                self._is_encrypted = False
                self._serve(lambda: self._poll(bus), lambda one: bus.send(bus_message(HEALTH, one)))
        finally:
            self._speech.end(self)

    def _poll(self, bus: JsonSocket) -> None:
        message = self._plain(bus.receive(POLL_S))
        handler, data = self.handlers.get(str(message.get("type"))), message.get("data")
        if handler and (reply := handler(data if isinstance(data, dict) else {})):
            bus.send(reply)
