"""The OpenVoiceOS message bus."""

import json
import time

from uvplugin.errors import InputError
from uvplugin.hosts.delivery import Message, UnconfirmedError

MESSAGE_TYPE = "uvplugin.command"
TIMEOUT_S = 2.0


class OvosBus:
    """Connects for each command: they are rare, and a restart of the bus then needs no care."""

    def __init__(self, url: str) -> None:
        try:
            import websocket
        except ImportError as error:
            message = "hosts.ovos needs websocket-client: in the checkout, pip install '.[ovos]'"
            raise InputError(message) from error
        self._websocket = websocket
        self._url = url

    def send(self, message: Message) -> None:
        """Returns once the bus has broadcast the message, which it does to its sender too."""
        context = {"source": "uvplugin", "id": message.id, "time": message.time}
        payload = {"type": MESSAGE_TYPE, "data": message.result.to_dict(), "context": context}
        try:
            bus = self._websocket.create_connection(self._url, TIMEOUT_S, http_no_proxy=["*"])
        except self._websocket.WebSocketException as error:
            raise OSError(str(error)) from error
        try:
            bus.send(json.dumps(payload))
            deadline = time.monotonic() + TIMEOUT_S
            while message.id not in str(bus.recv()):
                if time.monotonic() > deadline:
                    raise TimeoutError("timed out")
        except (OSError, self._websocket.WebSocketException) as error:
            raise UnconfirmedError(f"the bus did not confirm it ({error})") from error
        finally:
            bus.close(timeout=0)
