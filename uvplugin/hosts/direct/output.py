"""Prints commands to standard output, which may be full or have lost its reader."""

import os
import stat
import sys
from collections.abc import Callable

from uvplugin.hosts.message import Message
from uvplugin.hosts.recipient import Recipient, UnconfirmedError


class Output(Recipient):
    name = "standard output"

    def __init__(self, line: Callable[[Message], str]) -> None:
        self._line = line
        self._descriptor = sys.stdout.fileno()
        self.has_lost_its_reader = False

    @property
    def reaches_a_program(self) -> bool:
        """False for a terminal or systemd's journal, where a printed call reaches nobody."""
        found = os.fstat(self._descriptor)
        is_journal = os.environ.get("JOURNAL_STREAM") == f"{found.st_dev}:{found.st_ino}"
        return not (is_journal or stat.S_ISCHR(found.st_mode))

    def check(self) -> str:
        return "it is always there"

    def send(self, message: Message) -> None:
        """Writes unbuffered, because a line that was kept back would be acted on late."""
        data = f"{self._line(message)}\n".encode(sys.stdout.encoding, "backslashreplace")
        try:
            while data:
                data = data[os.write(self._descriptor, data) :]
        except OSError as error:
            self.has_lost_its_reader = isinstance(error, BrokenPipeError)
            raise UnconfirmedError(error.strerror) from error
