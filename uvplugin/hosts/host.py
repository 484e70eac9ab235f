"""Defines what every hub offers, and keeps the connection to it alive."""

import abc
import contextlib
import logging
import ssl
import threading
import time
from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple

from uvplugin.dialogue.host_speech import HostSpeech
from uvplugin.errors import InputError
from uvplugin.hosts.recipient import REFUSED_S, Recipient
from uvplugin.util.health import OFFLINE, Health

if TYPE_CHECKING:
    from uvplugin.service.reloading import ReloadingRecognizer

TIMEOUT_S = 2.0
POLL_S = 0.25  # how long a blocked loop takes to notice that it should stop
RECONNECT_S = 0.5
HEALTH_EVERY_S = 60.0

log = logging.getLogger(__name__)


class HostContext(NamedTuple):
    """The parts of the service that a host may use."""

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
        """Connects, and calls ``_serve``. An error ends the session, and a new one follows."""

    def start(self, context: HostContext) -> None:
        self._context, self._speech, self._health = context, context.speech, context.health
        context.health.watch(self._show_health_soon)
        self._thread.start()

    def wait_for_first_try(self) -> None:
        self._tried.wait(TIMEOUT_S)

    def close(self) -> None:
        self._closing.set()
        self._thread.join(TIMEOUT_S)

    def _serve(self, poll: Callable[[], None], show: Callable[[dict[str, Any]], object]) -> None:
        """Polls until ``close``. Shows the health after a change, every minute, and at the end."""
        self._health.set(self.name, None)
        self._show_health_soon()
        self._tried.set()
        while not self._closing.is_set():
            if self._context.shows_health and time.monotonic() >= self._health_due:
                self._health_due = time.monotonic() + HEALTH_EVERY_S
                show(self._health.report)
            poll()
        if self._context.shows_health:
            with contextlib.suppress(OSError):
                show(OFFLINE)

    def _show_health_soon(self) -> None:
        self._health_due = 0.0

    def _switch(self, request: Any) -> None:
        try:
            self._context.recognizer.contexts.apply(request)
        except ValueError as error:
            log.warning("%s: context not switched: %s", self.name, error)

    def _acknowledge(self, request: Any) -> None:
        """Acknowledges the call whose id the request gives, or else any."""
        name = request.get("id") if isinstance(request, dict) else None
        self._context.acknowledge(str(name) if name else None, self.name)

    def _run(self) -> None:
        while not self._closing.is_set():
            pause_s = RECONNECT_S
            try:
                self._session()
            except PermissionError as error:
                pause_s = REFUSED_S
                self._health.set(self.name, str(error))
            except OSError as error:
                self._health.set(self.name, f"not connected ({error.strerror or error})")
            except Exception as error:  # a message that we did not foresee must not be the end
                self._health.set(self.name, f"not connected ({error!r})")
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
