"""Defines the messages and notices that are sent to hosts and contacts."""

import time
import uuid
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from uvplugin.grammar.command import Command
from uvplugin.result import Result

ORDINARY_LIFE_S = 3.0  # later than this, acting on a command would be a surprise


def new_id() -> str:
    return str(uuid.uuid4())


class CallDetails(NamedTuple):
    room: str
    doubtful: bool = False  # it was heard with doubt, and nobody confirmed it
    test: bool = False
    repeat: int = 0  # how often it has been sent again for want of an acknowledgement
    age_s: int = 0


@dataclass(frozen=True)
class Message:
    result: Result
    command: Command | None  # None for a call that was read from disk, or made up as a test
    heard: float  # by time.monotonic
    handled_by: str | None = None  # the host that is running it already
    confirmed: bool = False
    call: CallDetails | None = None
    id: str = field(default_factory=new_id)
    time: float = field(default_factory=time.time)

    @property
    def intent(self) -> str:
        assert self.result.intent is not None
        return self.result.intent

    @property
    def urgent(self) -> bool:
        return bool(self.call or (self.command and self.command.intent.urgent))

    @property
    def is_late(self) -> bool:
        return not self.call and time.monotonic() > self.heard + ORDINARY_LIFE_S

    @property
    def call_fields(self) -> dict[str, Any]:
        """The fields that every host adds for a call for help."""
        return self._identity | self.call._asdict() if self.call else {}

    @property
    def fields(self) -> dict[str, Any]:
        return self.result.to_dict() | self._identity | self.call_fields

    @property
    def values(self) -> dict[str, Any]:
        """What ``{name}`` may stand for in the settings."""
        return {"intent": self.intent} | self.call_fields | self.result.slots

    @property
    def _identity(self) -> dict[str, Any]:
        return {"id": self.id, "time": self.time, "confirmed": self.confirmed}

    def check_time(self) -> None:
        """Raises if the command has become too late while the sender waited for its host."""
        if self.is_late:
            raise TimeoutError("the host answered too late")


@dataclass(frozen=True)
class Notice:
    """News for the contacts that is not a command."""

    event: str
    title: str
    text: str
    id: str = field(default_factory=new_id)
    time: float = field(default_factory=time.time)
