"""Makes one HTTP request, following no redirect and using no proxy."""

import contextlib
import http.client
import json
import socket
import ssl
import threading
from collections.abc import Iterator, Mapping
from typing import Any

from uvplugin.config.address import Address
from uvplugin.hosts.host import TIMEOUT_S
from uvplugin.hosts.recipient import UnconfirmedError

REPLY_S = 10.0


@contextlib.contextmanager
def connected(
    address: Address, tls: ssl.SSLContext | None = None, timeout_s: float = TIMEOUT_S
) -> Iterator[http.client.HTTPConnection]:
    connection = (
        http.client.HTTPSConnection(address.host, address.port, timeout=timeout_s, context=tls)
        if address.is_tls
        else http.client.HTTPConnection(address.host, address.port, timeout=timeout_s)
    )
    with contextlib.closing(connection):
        connection.connect()
        yield connection


def request(
    connection: http.client.HTTPConnection,
    target: str,
    headers: Mapping[str, str],
    body: Any,
    timeout_s: float,
    wants_reply: bool = False,
) -> tuple[int, bytes]:
    """POSTs ``body`` as JSON, or GETs if it is None. Returns the status and the reply."""
    method, data = ("GET", None) if body is None else ("POST", json.dumps(body).encode())
    if data and "content-type" not in map(str.lower, headers):
        headers = {**headers, "Content-Type": "application/json"}
    (link := connection.sock).settimeout(timeout_s)

    def hang_up() -> None:  # on a server that sends a byte now and then
        with contextlib.suppress(OSError):
            link.shutdown(socket.SHUT_RDWR)

    timer = threading.Timer(timeout_s, hang_up)
    timer.daemon = True
    timer.start()
    try:
        connection.request(method, target, data, headers)
        response = connection.getresponse()
        return response.status, response.read() if wants_reply else b""
    except (OSError, http.client.HTTPException) as error:
        raise UnconfirmedError(f"the server did not confirm it ({error})") from error
    finally:
        timer.cancel()
