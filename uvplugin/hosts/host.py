"""What every hub offers, and the connection that each keeps alive."""

import abc
import logging
import ssl
import threading
import time
from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple

from uvplugin.dialogue.host_speech import HostSpeech
from uvplugin.errors import InputError
from uvplugin.hosts.recipient import Recipient
from uvplugin.util.health import Health

if TYPE_CHECKING:
    from uvplugin.service.reloading import ReloadingRecognizer

TIMEOUT_S = 2.0
RECONNECT_S = 0.5
HEALTH_EVERY_S = 60.0

log = logging.getLogger(__name__)


class HostContext(NamedTuple):
    """What a host may act on."""

    recognizer: "ReloadingRecognizer"
    speech: HostSpeech
    health: Health
    acknowledge: Callable[[str | None, str], None]  # a call's id, or None for any; and who did
    note_satellites: Callable[[dict[str, bool]], None]  # whether each is working
    shows_health: bool  # a test call leaves that to the service that is running


class Host(Recipient):
    can_speak: bool

    def __init__(self) -> None:
        self._closing = threading.Event()
        self._tried = threading.Event()
        self._health_due = 0.0
        self._thread = threading.Thread(target=self._run, daemon=True)

    @abc.abstractmethod
    def say(self, text: str) -> None: ...

    @abc.abstractmethod
    def _session(self) -> None:
        """Connects, calls ``_connected``, and serves until ``_closing`` or an error."""

    def start(self, host_context: HostContext) -> None:
        self._host_context = host_context
        host_context.health.watch(self._show_health_soon)
        self._thread.start()

    def wait_for_first_try(self) -> None:
        self._tried.wait(TIMEOUT_S)

    def close(self) -> None:
        self._closing.set()
        self._thread.join(TIMEOUT_S)

    def _connected(self) -> None:
        self._host_context.health.set(self.name, None)
        self._show_health_soon()
        self._tried.set()

    def _show_health_soon(self) -> None:
        self._health_due = 0.0

    def _health_to_show(self) -> dict[str, Any] | None:
        """After a change, and now and then."""
        if time.monotonic() < self._health_due or not self._host_context.shows_health:
            return None
        self._health_due = time.monotonic() + HEALTH_EVERY_S
        return self._host_context.health.report

    def _switch(self, request: Any) -> None:
        try:
            self._host_context.recognizer.contexts.apply(request)
        except ValueError as error:
            log.warning("%s: context not switched: %s", self.name, error)

    def _acknowledge(self, request: Any) -> None:
        """It may name one call by its id."""
        name = request.get("id") if isinstance(request, dict) else None
        self._host_context.acknowledge(str(name) if name else None, self.name)

    def _run(self) -> None:
        while not self._closing.is_set():
            pause_s = RECONNECT_S
            try:
                self._session()
            except PermissionError as error:  # hosts ban an address that keeps on trying
                pause_s = HEALTH_EVERY_S
                self._host_context.health.set(self.name, str(error))
            except OSError as error:
                self._host_context.health.set(
                    self.name, f"not connected ({error.strerror or error})"
                )
            except Exception as error:  # a message that we did not foresee must not be the end
                self._host_context.health.set(self.name, f"not connected ({error!r})")
            self._tried.set()
            self._closing.wait(pause_s)


def tls_context(
    ca_file: Path | None, cert_file: Path | None = None, key_file: Path | None = None
) -> ssl.SSLContext:
    try:
        context = ssl.create_default_context(cafile=ca_file)
        if cert_file:
            context.load_cert_chain(cert_file, key_file, password="")
    except OSError as error:
        files = ", ".join(map(str, filter(None, (ca_file, cert_file, key_file))))
        raise InputError(f"{files}: expected PEM files with no password ({error})") from error
    return context
