"""Delivery in the background, so that a slow or absent host never holds up listening."""

import logging
import threading
import time
import uuid
from collections import deque
from collections.abc import Callable
from dataclasses import dataclass, field

from uvplugin.grammar.command import Command
from uvplugin.result import Result

ORDINARY_LIFE_S = 3.0  # later than this, acting on a command would be a surprise
RETRY_S, UNCONFIRMED_S = 0.25, 2.0
ALARM_EVERY_S = 5.0
CLOSING_S = 30.0  # how long an urgent command is still retried once the input has ended
MAX_WAITING = 100

log = logging.getLogger(__name__)


class UnconfirmedError(OSError):
    """The message was sent, and may or may not have been acted on."""


@dataclass(frozen=True)
class Message:
    result: Result
    command: Command
    heard: float  # by time.monotonic
    handled_by: str | None = None  # the host that is running it already
    id: str = field(default_factory=lambda: str(uuid.uuid4()))
    time: float = field(default_factory=time.time)

    @property
    def urgent(self) -> bool:
        return bool(self.command.intent.urgent)

    @property
    def is_late(self) -> bool:
        return not self.urgent and time.monotonic() > self.heard + ORDINARY_LIFE_S

    def check_time(self) -> None:
        """For a sender that has had to wait for its host."""
        if self.is_late:
            raise TimeoutError("the host answered too late")


class Outbox:
    """An ordinary command is sent at most once and never late; an urgent one until it arrives."""

    def __init__(
        self, host: str, send: Callable[[Message], None], alarm: Callable[[], None]
    ) -> None:
        self._host = host
        self._send = send
        self._alarm = alarm
        self._waiting: deque[Message] = deque()
        self._changed = threading.Condition()
        self._closed = False
        self._trouble: OSError | None = None
        self._n_lost = 0
        self._next_alarm = 0.0
        threading.Thread(target=self._run, daemon=True).start()

    def post(self, message: Message) -> None:
        with self._changed:
            is_full = len(self._waiting) >= MAX_WAITING
            if not message.urgent and is_full:
                self._drop(message, "too many commands are waiting")
            elif message.urgent and (self._trouble or is_full) and self._holds(message):
                log.warning("%s: %s is waiting already", self._host, message.result.intent)
            else:
                self._waiting.append(message)
                self._changed.notify_all()

    def close(self, patience_s: float = CLOSING_S) -> int:
        """Waits for what is on its way, and returns how many commands were not delivered."""
        with self._changed:
            self._changed.wait_for(lambda: not self._waiting, patience_s)
            self._closed = True
            self._changed.notify_all()
            for message in self._waiting:
                self._drop(message, "uvplugin is stopping")
            return self._n_lost

    def _holds(self, message: Message) -> bool:
        return any(one.command.meaning == message.command.meaning for one in self._waiting)

    def _run(self) -> None:
        while True:
            with self._changed:
                self._changed.wait_for(lambda: self._waiting or self._closed)
                if self._closed:
                    return
                message = self._waiting[0]
            finished = self._attempt(message)
            with self._changed:
                if finished:
                    self._waiting.popleft()
                    self._changed.notify_all()
                    continue
                if message.urgent:  # ordinary commands keep their order: on, then off
                    self._waiting.rotate(-1)
                # A host that may have acted on it is not pressed so hard.
                pause_s = UNCONFIRMED_S if isinstance(self._trouble, UnconfirmedError) else RETRY_S
                if all(one.urgent for one in self._waiting) or not message.urgent:
                    self._changed.wait(pause_s / len(self._waiting))

    def _attempt(self, message: Message) -> bool:
        """False if it should be tried again."""
        if message.is_late:
            return self._drop(message, f"it could not be delivered in time ({self._trouble})")
        try:
            self._send(message)
        except OSError as error:
            self._trouble = error
            if message.urgent and time.monotonic() >= self._next_alarm:
                self._next_alarm = time.monotonic() + ALARM_EVERY_S
                intent = message.result.intent
                log.error("\a%s: urgent %s not delivered (%s); retrying", self._host, intent, error)
                self._alarm()
            if not message.urgent and isinstance(error, UnconfirmedError):
                return self._drop(message, str(error))
            return False
        except Exception as error:  # one bad message must not end all delivery
            if message.urgent:
                self._alarm()
            return self._drop(message, repr(error))
        self._trouble = None
        return True

    def _drop(self, message: Message, why: str) -> bool:
        self._n_lost += 1
        log.error("%s: gave up on %s: %s", self._host, message.result.intent, why)
        return True
