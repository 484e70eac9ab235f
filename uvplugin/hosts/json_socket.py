"""Carries JSON over a WebSocket, and raises every failure as an OSError."""

import contextlib
import json
import socket
import ssl
import time
from collections.abc import Iterator
from typing import Any

from uvplugin.config.address import Address, host_and_port
from uvplugin.hosts.host import TIMEOUT_S

QUIET_S = 20.0  # after so long without a frame, the other end is asked for one


class JsonSocket:
    def __init__(self, address: Address, path: str = "", tls: ssl.SSLContext | None = None) -> None:
        import websocket

        self._websocket = websocket
        # Our own connection: no proxy from the environment, and no redirect, sees the traffic.
        plain = socket.create_connection((address.host, address.port), TIMEOUT_S)
        plain.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, True)
        if address.is_tls:
            tls = tls or ssl.create_default_context()
            plain = tls.wrap_socket(plain, server_hostname=address.host)
        server = host_and_port(address.host, address.port)
        url = f"{'wss' if address.is_tls else 'ws'}://{server}{address.path}{path}"
        with self._errors():
            self._socket = websocket.create_connection(
                url, TIMEOUT_S, socket=plain, redirect_limit=0, skip_utf8_validation=True
            )
        self._heard = self._pinged = time.monotonic()

    def __enter__(self) -> "JsonSocket":
        return self

    def __exit__(self, *_: object) -> None:
        with contextlib.suppress(OSError), self._errors():
            self._socket.send_close()
        self._socket.shutdown()

    def send(self, message: dict[str, Any]) -> None:
        with self._errors():
            self._socket.send(json.dumps(message))

    def receive(self, timeout_s: float) -> dict[str, Any]:
        """Returns the next JSON object, or an empty one if none came in time."""
        with self._errors():
            self._socket.settimeout(timeout_s)
            try:
                opcode, data = self._socket.recv_data(control_frame=True)
            except self._websocket.WebSocketTimeoutException:
                self._check_alive()
                return {}
        if opcode == self._websocket.ABNF.OPCODE_CLOSE:
            raise ConnectionError("the connection was closed")
        self._heard = time.monotonic()
        with contextlib.suppress(ValueError, RecursionError):
            if isinstance(message := json.loads(data), dict):
                return message
        return {}

    def messages(self, timeout_s: float = TIMEOUT_S) -> Iterator[dict[str, Any]]:
        """Yields messages to a caller that awaits a reply, and raises TimeoutError at the end."""
        deadline = time.monotonic() + timeout_s
        while (left_s := deadline - time.monotonic()) > 0:
            if message := self.receive(left_s):
                yield message
        raise TimeoutError("no reply in time")

    def _check_alive(self) -> None:
        if (now := time.monotonic()) > self._heard + 2 * QUIET_S:
            raise TimeoutError("it stopped answering")
        if now > max(self._heard, self._pinged) + QUIET_S:
            self._pinged = now
            self._socket.ping()

    @contextlib.contextmanager
    def _errors(self) -> Iterator[None]:
        try:
            yield
        except self._websocket.WebSocketException as error:
            raise ConnectionError(str(error).partition(" -+-+- ")[0]) from error
