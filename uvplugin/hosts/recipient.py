"""Defines the interface of whatever gets commands: a hub, a server, a program or a person."""

import abc

from uvplugin.hosts.message import Message, Notice

MAX_WAITING = 100
RETRY_S = 0.25  # the shortest pause between two tries
REFUSED_S = 60.0  # the pause after a refused login, as servers ban an address that keeps trying


class UnconfirmedError(OSError):
    """The message was sent, and may or may not have been acted on."""


class Recipient(abc.ABC):
    """Trouble with the other end raises OSError. Trouble with the settings raises InputError."""

    name: str
    is_contact = False  # it reaches a person, so it also gets notices and old calls
    is_second_contact = False  # it gets only the calls that nobody has acknowledged
    is_slow = False  # it may take long over a command, so the next one does not wait for it
    longest_pause_s = 2.0  # between tries at a call
    unproven: str | None = None  # what its receipt for a call does not show; known after ``check``

    @abc.abstractmethod
    def check(self) -> str:
        """Connects once at most, changes nothing, and says what it found."""

    @abc.abstractmethod
    def send(self, message: Message) -> None:
        """Raises UnconfirmedError once it may have arrived, and PermissionError for a bad login."""

    def check_calls(self) -> None:  # noqa: B027
        """Raises OSError if it can be seen, without sending one, that a call would not be taken."""

    def takes(self, intent: str, is_urgent: bool) -> bool:
        return True

    def tell(self, notice: Notice) -> None:
        raise TypeError(f"{self.name} is no contact")
