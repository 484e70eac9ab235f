"""systemd's notification socket, as in sd_notify(3). Without one, nothing is sent."""

import contextlib
import os
import socket
import time


class Supervisor:
    def __init__(self) -> None:
        self._address = os.environ.get("NOTIFY_SOCKET", "")
        self._period_s = int(os.environ.get("WATCHDOG_USEC", 0)) / 3e6
        self._due = 0.0

    def notify(self, key: str, value: str = "1") -> None:
        if not self._address:
            return
        address = "\0" + self._address[1:] if self._address[0] == "@" else self._address
        with (
            contextlib.suppress(OSError),
            socket.socket(socket.AF_UNIX, socket.SOCK_DGRAM) as sender,
        ):
            line = f"{key}={' '.join(value.split())[:1000]}".encode(errors="replace")
            sender.sendto(line, socket.MSG_DONTWAIT, address)

    def beat(self) -> None:
        """From the loop that does the work, so that the watchdog notices when that hangs."""
        if self._period_s and time.monotonic() >= self._due:
            self._due = time.monotonic() + self._period_s
            self.notify("WATCHDOG")
