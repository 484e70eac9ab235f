"""Standard output, which may be full, or have a reader that has stopped or gone."""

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
        """As opposed to a terminal or systemd's journal, where a line calls nobody."""
        found = os.fstat(self._descriptor)
        is_journal = os.environ.get("JOURNAL_STREAM") == f"{found.st_dev}:{found.st_ino}"
        return not (is_journal or stat.S_ISCHR(found.st_mode))

    def check(self) -> str:
        return "it is always there"

    def send(self, message: Message) -> None:
        """Unbuffered: a line that was kept back would be acted on late."""
        data = f"{self._line(message)}\n".encode(sys.stdout.encoding, "backslashreplace")
        try:
            while data:
                data = data[os.write(self._descriptor, data) :]
        except OSError as error:
            self.has_lost_its_reader = isinstance(error, BrokenPipeError)
            raise UnconfirmedError(error.strerror) from error
