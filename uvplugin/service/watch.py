"""Tells the contacts of a lost microphone, and shows a monitor and systemd that we are alive."""

import contextlib
import os
import socket
import threading
import time

from uvplugin.config.direct import Url, read_url
from uvplugin.delivery.notices import Notices
from uvplugin.hosts import wording
from uvplugin.hosts.http import REPLY_S, connected, request
from uvplugin.hosts.message import Notice
from uvplugin.util.health import Health

DEAF_S = 600.0
HEARTBEAT_S = 60.0


class MicrophoneWatch:
    """Posts a notice when a microphone stops or starts working. It is thread-safe."""

    def __init__(self, notices: Notices) -> None:
        self._notices = notices
        self._worked: dict[str, float] = {}  # when each room's microphone last worked
        self._deaf: set[str] = set()
        self._lock = threading.Lock()

    @property
    def is_deaf(self) -> bool:
        return bool(self._deaf) and self._deaf == self._worked.keys()

    def note(self, room: str, is_working: bool) -> None:
        """From the first note on, a microphone must be noted as working again and again."""
        with self._lock:
            if is_working or room not in self._worked:
                self._worked[room] = time.monotonic()
            if is_working and room in self._deaf:
                self._deaf.remove(room)
                text = f"The microphone in {room} works again."
                self._notices.post(Notice("microphone_back", f"Listening again ({room})", text))

    def note_all(self, states: dict[str, bool]) -> None:
        """Notes these microphones, and forgets any other as removed."""
        for room, is_working in states.items():
            self.note(room, is_working)
        with self._lock:
            self._worked = {room: self._worked[room] for room in states}
            self._deaf &= states.keys()

    def check(self) -> None:
        with self._lock:
            for room, worked in self._worked.items():
                if (deaf_s := time.monotonic() - worked) >= DEAF_S and room not in self._deaf:
                    self._deaf.add(room)
                    since = wording.moment(time.time() - deaf_s)
                    text = f"The microphone in {room} has not worked since {since}."
                    text += " A call for help there would not be heard."
                    self._notices.post(Notice("microphone_lost", f"Not listening ({room})", text))


class Heartbeat:
    def __init__(self, url: Url, health: Health) -> None:
        self._address, self._target = read_url(url)
        self._health = health
        self._due = 0.0

    def beat(self) -> None:
        """Call it from the main loop, so that the beats stop when that hangs."""
        if time.monotonic() >= self._due:
            self._due = time.monotonic() + HEARTBEAT_S
            threading.Thread(target=self._report, daemon=True).start()

    def _report(self) -> None:
        try:
            with connected(self._address, timeout_s=REPLY_S) as connection:
                status, _ = request(connection, self._target, {}, None, REPLY_S)
            problem = None if 200 <= status < 300 else f"the server answered {status}"
        except OSError as error:
            problem = str(error)
        self._health.set("heartbeat", problem)


def check_heartbeat(url: Url) -> str:
    """Connects without sending a beat, which would hide a service that is dead."""
    with connected(read_url(url)[0], timeout_s=REPLY_S):
        return "the server accepts a connection"


class Supervisor:
    """Notifies systemd, as in sd_notify(3). Without its socket, nothing is sent."""

    def __init__(self) -> None:
        self._address = os.environ.get("NOTIFY_SOCKET", "")
        self._period_s = int(os.environ.get("WATCHDOG_USEC", 0)) / 3e6
        self._due = 0.0

    def notify(self, key: str, value: str = "1") -> None:
        if not self._address:
            return
        address = "\0" + self._address[1:] if self._address[0] == "@" else self._address
        with contextlib.suppress(OSError), socket.socket(socket.AF_UNIX, socket.SOCK_DGRAM) as out:
            line = f"{key}={' '.join(value.split())[:1000]}".encode(errors="replace")
            out.sendto(line, socket.MSG_DONTWAIT, address)

    def beat(self) -> None:
        """Call it from the main loop, so that the watchdog notices when that hangs."""
        if self._period_s and time.monotonic() >= self._due:
            self._due = time.monotonic() + self._period_s
            self.notify("WATCHDOG")
