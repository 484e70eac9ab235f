"""Tracks which recipients one call for help has yet to reach, and when to try each."""

import math
import time
from collections.abc import Sequence
from dataclasses import dataclass, field

from uvplugin.config.calls import STALE_S, Acknowledgement
from uvplugin.delivery.calls.store import StoredCall
from uvplugin.grammar.command import Command, meaning_of
from uvplugin.hosts.message import CallDetails, Message
from uvplugin.hosts.recipient import REFUSED_S, RETRY_S, Recipient, UnconfirmedError

UNCONFIRMED_S = 2.0  # the shortest pause after a try that may have arrived
BACK_OFF = 0.25  # the pause after a failure, as a share of the call's age
KEPT_S = 24 * 3600.0  # after this, a call stays only if contacts exist and nobody at all has it


@dataclass
class Attempts:
    """Records the tries to reach one recipient."""

    is_running: bool = False
    next_at: float = -math.inf
    trouble: BaseException | None = None
    next_log_at: float = -math.inf

    def failed(self, trouble: BaseException, recipient: Recipient, age_s: float) -> None:
        pause_s = max(min(BACK_OFF * age_s, recipient.longest_pause_s), RETRY_S)
        if isinstance(trouble, PermissionError):
            pause_s = REFUSED_S
        elif isinstance(trouble, UnconfirmedError) or not isinstance(trouble, OSError):
            pause_s = max(pause_s, UNCONFIRMED_S)
        self.trouble, self.next_at = trouble, time.monotonic() + pause_s


@dataclass(eq=False)
class Call:
    """All times are by ``time.monotonic``, except ``stored.time``."""

    stored: StoredCall
    command: Command | None
    heard: float  # for a call from disk, when it was read
    is_restored: bool = False
    held_until: float | None = None  # while its question is open
    sent_at: float = math.inf
    silent_until: float = -math.inf  # while a host is waiting to give the news as its reply
    next_alarm_at: float = -math.inf
    is_told: bool = False  # that it has been delivered
    is_answered: bool = False  # acknowledged or withdrawn
    attempts: dict[str, Attempts] = field(default_factory=dict)

    @property
    def age_s(self) -> float:
        """A machine without a battery for its clock may set that only after it has started."""
        running_s = time.monotonic() - self.heard
        return max(running_s, time.time() - self.stored.time) if self.is_restored else running_s

    @property
    def is_stale(self) -> bool:
        return self.age_s >= STALE_S

    @property
    def is_delivered(self) -> bool:
        return bool(self.stored.delivered)

    @property
    def subject(self) -> tuple[str, str, bool]:
        result = self.stored.result
        return meaning_of(result.intent or "", result.slots), self.stored.room, self.stored.test

    def n_repeats(self, wanted: Acknowledgement | None) -> int:
        if wanted is None or self.stored.test:
            return 0
        return 1 if self.stored.doubtful else wanted.repeats

    def repeat(self, wanted: Acknowledgement | None) -> int:
        """Returns the number of the repeat that is due by now."""
        return min(int(self.age_s // wanted.seconds), self.n_repeats(wanted)) if wanted else 0

    def owed(
        self, recipients: Sequence[Recipient], wanted: Acknowledgement | None
    ) -> list[Recipient]:
        stored, repeat = self.stored, self.repeat(wanted)
        takers = [one for one in recipients if one.takes(stored.result.intent or "", True)]
        if self.is_stale:
            if self.is_delivered and self.age_s > KEPT_S:
                return []
            return [one for one in takers if one.is_contact and one.name not in stored.delivered]
        return [
            one
            for one in takers
            if stored.delivered.get(one.name, -1) < repeat
            and (repeat or stored.test or not one.is_second_contact)
        ]

    def is_finished(self, wanted: Acknowledgement | None) -> bool:
        """Whether the call can be forgotten, given that no recipient is owed it now."""
        if not self.is_delivered:
            return self.age_s > KEPT_S
        return self.is_stale or self.repeat(wanted) == self.n_repeats(wanted)

    def message(self, repeat: int = 0) -> Message:
        stored = self.stored
        details = CallDetails(stored.room, stored.doubtful, stored.test, repeat, int(self.age_s))
        return Message(
            stored.result,
            self.command,
            self.heard,
            confirmed=stored.confirmed,
            call=details,
            id=stored.id,
            time=stored.time,
        )
