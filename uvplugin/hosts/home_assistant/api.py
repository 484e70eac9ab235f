"""Calls Home Assistant's REST and WebSocket APIs."""

import contextlib
import itertools
import json
import time
from collections.abc import Callable, Iterator
from typing import Any

from uvplugin.config.hosts import HomeAssistantSettings
from uvplugin.errors import import_extra
from uvplugin.hosts.host import tls_context
from uvplugin.hosts.http import REPLY_S, connected, request
from uvplugin.hosts.json_socket import JsonSocket
from uvplugin.hosts.recipient import REFUSED_S, UnconfirmedError

REFUSED = "the token is refused; expected a long-lived token of an administrator"


class RefusedError(UnconfirmedError):
    def __init__(self, status: int) -> None:
        super().__init__(f"Home Assistant answered {status}")
        self.status = status


class Session:
    """Sends WebSocket commands one at a time. Events go to ``on_event`` meanwhile."""

    def __init__(self, socket: JsonSocket, on_event: Callable[[dict[str, Any]], None]) -> None:
        self._socket = socket
        self._on_event = on_event
        self._ids = itertools.count(1)

    def call(self, kind: str, **data: Any) -> Any:
        self._socket.send({"id": (number := next(self._ids)), "type": kind, **data})
        messages = map(self._dispatched, self._socket.messages(REPLY_S))
        reply = next(m for m in messages if m.get("id") == number and m.get("type") == "result")
        if reply["success"]:
            return reply["result"]
        if reply["error"]["code"] == "unauthorized":
            raise PermissionError(REFUSED)
        raise ConnectionError(f"{kind}: {reply['error']['message']}")

    def wait(self, timeout_s: float) -> None:
        self._dispatched(self._socket.receive(timeout_s))

    def _dispatched(self, message: dict[str, Any]) -> dict[str, Any]:
        if message.get("type") == "event":
            self._on_event(message["event"])
        return message


class Api:
    def __init__(self, settings: HomeAssistantSettings) -> None:
        import_extra("websocket", "hosts.home_assistant", "home-assistant")
        assert settings.token is not None
        self._address = settings.url
        self._token = settings.token.read()
        if not self._token.isascii():
            raise settings.token.source.error("expected a long-lived access token there")
        self._tls = tls_context(settings.ca_file) if settings.url.is_tls else None
        self._refused_until = 0.0

    @contextlib.contextmanager
    def session(
        self, on_event: Callable[[dict[str, Any]], None] = lambda event: None
    ) -> Iterator[Session]:
        self._check_welcome()
        with JsonSocket(self._address, "/api/websocket", self._tls) as socket:
            next(socket.messages())
            socket.send({"type": "auth", "access_token": self._token})
            if next(socket.messages(REPLY_S)).get("type") != "auth_ok":
                raise self._refusal()
            yield Session(socket, on_event)

    def request(self, path: str, body: Any = None, timeout_s: float = REPLY_S) -> Any:
        """Makes a POST if there is a body, and otherwise a GET. Returns the reply's JSON."""
        self._check_welcome()
        target = f"{self._address.path}/api/{path}"
        headers = {"Authorization": f"Bearer {self._token}"}
        with connected(self._address, self._tls) as connection:
            status, reply = request(connection, target, headers, body, timeout_s, wants_reply=True)
        if status in (401, 403):
            raise self._refusal()
        if status >= 300:
            raise RefusedError(status)
        try:
            return json.loads(reply)
        except ValueError as error:
            raise UnconfirmedError(f"Home Assistant did not confirm it ({error})") from error

    def _refusal(self) -> PermissionError:
        self._refused_until = time.monotonic() + REFUSED_S
        return PermissionError(REFUSED)

    def _check_welcome(self) -> None:
        if time.monotonic() < self._refused_until:
            raise PermissionError(REFUSED)
