"""Publishes commands to an MQTT broker in Hermes, the protocol of Rhasspy."""

import contextlib
import json
import queue
import socket
import struct
import threading
import uuid
from collections.abc import Iterator
from typing import Any

from uvplugin.config.hosts import MqttSettings
from uvplugin.dialogue.host_speech import REPORTED_SLACK_S, speaking_s
from uvplugin.errors import import_extra
from uvplugin.hosts import hermes
from uvplugin.hosts.host import POLL_S, TIMEOUT_S, Host, tls_context
from uvplugin.hosts.message import Message
from uvplugin.hosts.recipient import UnconfirmedError
from uvplugin.util.health import OFFLINE

KEEPALIVE_S = 15
# MQTT 5's reason codes, to which the library also maps the refusals of 3.1.1.
NO_SUBSCRIBERS, UNSUPPORTED_VERSION, LOGIN_REFUSALS = 0x10, 0x84, (0x86, 0x87, 0x8A, 0x8C)
NO_RECEIPT = "the broker speaks only MQTT 3.1.1, which does not show whether anything subscribes"


class _Connection:
    """One client for each connection: a client that reconnects would resend what it had queued."""

    def __init__(self, client: Any) -> None:
        self.client = client
        self.lost = threading.Event()
        self._replies: queue.Queue[Any] = queue.Queue()
        self._lock = threading.Lock()
        self._publishing = threading.Lock()
        self._receipts: queue.Queue[tuple[int, Any]] = queue.Queue()
        client.on_connect = lambda _c, _d, _flags, reason, _p: self._replies.put(reason)
        client.on_unsubscribe = lambda *_: self._replies.put(None)
        client.on_disconnect = self._on_disconnect

    def await_reply(self) -> Any:
        reply = self._next(self._replies)
        if reply is None and self.lost.is_set():
            raise ConnectionAbortedError("the connection was closed")
        return reply

    def poll(self) -> None:
        if self.lost.wait(POLL_S):
            raise ConnectionError("the connection was closed")

    def round_trip(self) -> None:
        """Returns once the broker has read all that was sent. No subscriber sees it."""
        with self._lock:
            if self.lost.is_set():
                raise ConnectionError("the connection was closed")
            self.client.unsubscribe("uvplugin/none")
            self.await_reply()

    def publish_with_receipt(self, topic: str, payload: str) -> Any:
        """Publishes with QoS 1, and returns the broker's reason code."""
        with self._publishing:
            receipts = self._receipts
            self.client.on_publish = lambda _c, _d, mid, reason, _p: receipts.put((mid, reason))
            try:
                sent = self.client.publish(topic, payload, 1)
                while (receipt := self._next(receipts))[0] != sent.mid:
                    pass
                return receipt[1]
            finally:
                self.client.on_publish = None

    def _on_disconnect(self, *_: object) -> None:
        self.lost.set()
        self._replies.put(None)

    def _next(self, replies: queue.Queue[Any]) -> Any:
        try:
            return replies.get(timeout=TIMEOUT_S)
        except queue.Empty:
            self.lost.set()
            no_linger = struct.pack("ii", 1, 0)  # what is still unsent must never be sent
            with contextlib.suppress(OSError, AttributeError):
                self.client.socket().setsockopt(socket.SOL_SOCKET, socket.SO_LINGER, no_linger)
            raise TimeoutError("the broker does not answer") from None


class MqttHost(Host):
    name = "mqtt"

    def __init__(self, settings: MqttSettings) -> None:
        super().__init__()
        self._paho = import_extra("paho.mqtt.client", "hosts.mqtt", "mqtt")
        self._settings = settings
        self._password = settings.password and settings.password.read()
        self._tls = None
        if settings.url.is_tls:
            self._tls = tls_context(settings.ca_file, settings.cert_file, settings.key_file)
        self._client_id = f"uvplugin{uuid.uuid4().hex[:12]}"
        self._health_topic = f"uvplugin/{settings.site_id}/health"
        self._context_topic = f"uvplugin/{settings.site_id}/context"
        self._acknowledge_topic = f"uvplugin/{settings.site_id}/acknowledge"
        self._connection: _Connection | None = None
        self._reports_ends = False
        self.can_speak = settings.questions

    def check(self) -> str:
        with self._connect(with_will=False):
            return f"the broker lets us in{', over TLS' * bool(self._tls)}"

    def send(self, message: Message) -> None:
        topic = hermes.intent_topic(message.intent)
        self._publish(topic, hermes.intent(message, self._settings.site_id), message)

    def say(self, text: str) -> None:
        request = {"text": text, "siteId": self._settings.site_id, "sessionId": None}
        self._publish(hermes.SAY, request | {"id": f"{self._client_id}-{uuid.uuid4()}"})

    def _publish(self, topic: str, payload: dict[str, Any], message: Message | None = None) -> None:
        if (connection := self._connection) is None:
            raise ConnectionError("not connected")
        connection.round_trip()
        if message:
            message.check_time()
        try:
            if not (message and message.call):
                # A broker keeps QoS 1 for subscribers that are away, and would replay it late.
                connection.client.publish(topic, json.dumps(payload), 0)
                return connection.round_trip()
            reason = connection.publish_with_receipt(topic, json.dumps(payload))
        except OSError as error:
            raise UnconfirmedError(f"the broker did not confirm it ({error})") from error
        if reason.value == NO_SUBSCRIBERS:
            raise ConnectionError(f"nothing subscribes to {topic}")
        if reason.is_failure:
            raise ConnectionError(f"the broker does not take it: {reason}")

    @contextlib.contextmanager
    def _connect(self, with_will: bool) -> Iterator[_Connection]:
        """Prefers MQTT 5, as only that shows whether a call has a subscriber."""
        with contextlib.ExitStack() as stack:
            try:
                connection = stack.enter_context(self._connect_as(self._paho.MQTTv5, with_will))
                self.unproven = None
            except ConnectionAbortedError:
                connection = stack.enter_context(self._connect_as(self._paho.MQTTv311, with_will))
                self.unproven = NO_RECEIPT
            yield connection

    @contextlib.contextmanager
    def _connect_as(self, version: Any, with_will: bool) -> Iterator[_Connection]:
        paho, settings = self._paho, self._settings
        api = paho.CallbackAPIVersion.VERSION2
        client = paho.Client(api, self._client_id, protocol=version, reconnect_on_failure=False)
        client.connect_timeout = TIMEOUT_S
        connection = _Connection(client)
        if settings.username:
            client.username_pw_set(settings.username, self._password)
        if self._tls:
            client.tls_set_context(self._tls)
        if with_will:
            client.will_set(self._health_topic, json.dumps(OFFLINE), 1, retain=True)
        client.connect(settings.url.host, settings.url.port, KEEPALIVE_S)
        client.socket().setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, True)
        client.loop_start()
        try:
            if (reason := connection.await_reply()).is_failure:
                kinds: dict[int, type[OSError]] = dict.fromkeys(LOGIN_REFUSALS, PermissionError)
                kinds[UNSUPPORTED_VERSION] = ConnectionAbortedError
                raise kinds.get(reason.value, ConnectionError)(f"the broker refuses us: {reason}")
            yield connection
        finally:
            self._connection = None
            client.disconnect()
            client.loop_stop()

    def _session(self) -> None:
        with self._connect(with_will=self._context.shows_health) as connection:
            client = connection.client
            client.on_message = lambda _client, _data, message: self._on_message(message)
            topics = (self._context_topic, self._acknowledge_topic, *hermes.SPEECH_TOPICS)
            client.subscribe([(topic, 0) for topic in topics])
            connection.round_trip()
            self._connection = connection
            self._serve(
                connection.poll,
                lambda state: client.publish(self._health_topic, json.dumps(state), 1, retain=True),
            )
            connection.round_trip()

    def _on_message(self, message: Any) -> None:
        try:
            data = json.loads(message.payload)
        except (ValueError, RecursionError):
            data = None
        if message.topic == self._context_topic:
            self._switch(data)
        elif message.retain:  # it is from before, and must not acknowledge a later call
            return
        elif message.topic == self._acknowledge_topic:
            self._acknowledge(data)
        elif isinstance(data, dict):
            self._track_speech(message.topic, data)

    def _track_speech(self, topic: str, data: dict[str, Any]) -> None:
        """Another site's speech may be heard here too, but hides only its own words."""
        is_here = data.get("siteId", "default") == self._settings.site_id
        speech, key = self._speech, (self, str(data.get("id")), is_here)
        if topic == hermes.SAY:
            length_s = speaking_s(text := str(data.get("text", "")))
            speech.expect(key, text, self._reports_ends)
            if is_here and self._reports_ends:
                speech.begin(key, length_s + REPORTED_SLACK_S)
            elif is_here and not key[1].startswith(self._client_id):  # a question knows its echo
                speech.begin(key, length_s + 1)
        elif topic == hermes.SAY_FINISHED:
            self._reports_ends |= is_here
            speech.end(key)
        elif is_here and (reason := data.get("reason")) in hermes.PLAYING:
            (speech.begin if topic == hermes.TOGGLE_OFF else speech.end)((self, reason))
