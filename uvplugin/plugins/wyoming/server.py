"""Accepts Wyoming clients, so that none of them can keep another out."""

import contextlib
import ipaddress
import logging
import socket
import threading
import time

from uvplugin.config.hosts import WyomingSettings
from uvplugin.errors import InputError
from uvplugin.hosts.home_assistant.host import HomeAssistant
from uvplugin.hosts.host import POLL_S
from uvplugin.plugins.wyoming.connection import Connection
from uvplugin.plugins.wyoming.intents import IntentStage
from uvplugin.plugins.wyoming.workers import Workers
from uvplugin.service.handoff import TranscriptHandoff
from uvplugin.service.service import Service

MAX_CLIENTS = 64
WARN_EVERY_S = 10.0
_LOOPBACK = (ipaddress.ip_network("127.0.0.0/8"), ipaddress.ip_network("::1"))

log = logging.getLogger(__name__)


def listening_socket(settings: WyomingSettings) -> socket.socket:
    url, host, port, *_ = settings.uri
    try:
        family, *_, address = socket.getaddrinfo(host, port, type=socket.SOCK_STREAM)[0]
        if not (settings.allow or ipaddress.ip_address(address[0]).is_loopback):
            cure = "expected Home Assistant's address under hosts.wyoming.allow"
            raise InputError(f"{url}: Wyoming has no login, so beyond this machine: {cure}")
        return socket.create_server(address, family=family, backlog=MAX_CLIENTS)
    except OSError as error:
        raise InputError.from_os_error(url, error) from error


class Server:
    def __init__(
        self, listener: socket.socket, settings: WyomingSettings, service: Service
    ) -> None:
        self._listener = listener
        self._allowed = settings.allow or _LOOPBACK
        self._service = service
        has_api = bool(service.config.hosts.home_assistant)
        self._handoff = TranscriptHandoff(service, HomeAssistant.name, hides_urgent=has_api)
        self._intents = IntentStage(self._handoff, service)
        self._clients: list[Connection] = []
        self._workers = Workers()
        self._next_warning = 0.0

    def run(self) -> None:
        """Serves until the service stops."""
        accepting = threading.Thread(target=self._accept_all)
        accepting.start()
        try:
            self._handoff.run()
        finally:
            self._service.stopping.set()
            accepting.join()
            for client in self._clients:
                client.hang_up()
            for client in self._clients:
                client.join()
            self._workers.shutdown()

    def _accept_all(self) -> None:
        self._listener.settimeout(POLL_S)
        while not self._service.stopping.is_set():
            try:
                connection, (peer, *_) = self._listener.accept()
            except TimeoutError:
                continue
            except OSError as error:  # out of file descriptors, perhaps
                self._warn(f"cannot accept a client: {error}")
                time.sleep(POLL_S)
                continue
            if any(ipaddress.ip_address(peer.partition("%")[0]) in net for net in self._allowed):
                self._admit(connection)
            else:
                self._warn(f"refused {peer}, which is not in hosts.wyoming.allow")
                connection.close()

    def _admit(self, connection: socket.socket) -> None:
        self._clients = [client for client in self._clients if client.is_alive()]
        served = [client for client in self._clients if not client.is_hung_up]
        if len(served) >= MAX_CLIENTS:
            self._service.health.set_passing("overload", f"more than {MAX_CLIENTS} clients")
            min(served, key=lambda client: client.standing).hang_up()
        with contextlib.suppress(OSError):
            connection.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, True)
        recognizer = self._service.recognizer
        client = Connection(
            connection, recognizer, self._handoff, self._intents, self._workers, self._warn
        )
        self._clients.append(client)
        client.start()

    def _warn(self, text: str) -> None:
        """Limits the rate of warnings, so that a client cannot fill the log."""
        if time.monotonic() >= self._next_warning:
            self._next_warning = time.monotonic() + WARN_EVERY_S
            log.warning("wyoming: %s", text)
