"""Home Assistant's REST and WebSocket APIs."""

import contextlib
import http.client
import itertools
import json
from collections.abc import Callable, Iterator
from typing import Any

from uvplugin.config.hosts import HomeAssistantSettings
from uvplugin.hosts.delivery import UnconfirmedError
from uvplugin.hosts.host import TIMEOUT_S, tls_context
from uvplugin.hosts.json_socket import JsonSocket, require_websocket

REPLY_S = 10.0
REFUSED = "the token is refused; expected a long-lived token of an administrator"


class RefusedError(UnconfirmedError):
    def __init__(self, status: int) -> None:
        super().__init__(REFUSED if status == 401 else f"Home Assistant answered {status}")
        self.status = status


class Session:
    """Commands over the WebSocket, one at a time. Events go to ``on_event`` meanwhile."""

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
        require_websocket("hosts.home_assistant", "home-assistant")
        assert settings.token is not None
        self._address = settings.url
        self._token = settings.token.read()
        if not self._token.isascii():
            raise settings.token.source.error("expected a long-lived access token there")
        self._tls = tls_context(settings.ca_file) if settings.url.is_tls else None

    @contextlib.contextmanager
    def session(
        self, on_event: Callable[[dict[str, Any]], None] = lambda event: None
    ) -> Iterator[Session]:
        with JsonSocket(self._address, "/api/websocket", self._tls) as socket:
            next(socket.messages())
            socket.send({"type": "auth", "access_token": self._token})
            if next(socket.messages(REPLY_S)).get("type") != "auth_ok":
                raise PermissionError(REFUSED)
            yield Session(socket, on_event)

    def request(self, path: str, body: Any = None, timeout_s: float = REPLY_S) -> Any:
        """A POST if there is a body. Follows no redirect and uses no proxy."""
        _, host, port, _, prefix = self._address
        connection = (
            http.client.HTTPSConnection(host, port, timeout=TIMEOUT_S, context=self._tls)
            if self._tls
            else http.client.HTTPConnection(host, port, timeout=TIMEOUT_S)
        )
        headers = {"Authorization": f"Bearer {self._token}", "Content-Type": "application/json"}
        with contextlib.closing(connection):
            connection.connect()
            connection.sock.settimeout(timeout_s)
            method, data = ("GET", None) if body is None else ("POST", json.dumps(body).encode())
            try:
                connection.request(method, f"{prefix}/api/{path}", data, headers)
                response = connection.getresponse()
                if response.status < 300:
                    return json.loads(response.read())
            except (OSError, ValueError, http.client.HTTPException) as error:
                raise UnconfirmedError(f"Home Assistant did not confirm it ({error})") from error
        raise RefusedError(response.status)
