"""Delivery in the background, so that a slow or absent host never holds up listening."""

import logging
import threading
import time
import uuid
from collections import deque
from collections.abc import Callable
from dataclasses import dataclass, field

from uvplugin.result import Result

ORDINARY_LIFE_S = 3.0  # later than this, acting on a command would be a surprise
RETRY_S = 0.25
ALARM_EVERY_S = 5.0
CLOSING_S = 30.0  # how long an urgent command is still retried once the input has ended

log = logging.getLogger(__name__)


class UnconfirmedError(OSError):
    """The message was sent, and may or may not have arrived."""


@dataclass(frozen=True)
class Message:
    result: Result
    urgent: bool
    id: str = field(default_factory=lambda: str(uuid.uuid4()))
    time: float = field(default_factory=time.time)
    deadline: float = field(default_factory=lambda: time.monotonic() + ORDINARY_LIFE_S)


class Outbox:
    """An ordinary command is sent at most once and never late; an urgent one until it arrives."""

    def __init__(self, host: str, send: Callable[[Message], None]) -> None:
        self._host = host
        self._send = send
        self._waiting: deque[Message] = deque()
        self._changed = threading.Condition()
        self._closed = False
        self._n_lost = 0
        self._next_alarm = 0.0
        threading.Thread(target=self._run, daemon=True).start()

    def post(self, result: Result, urgent: bool) -> None:
        with self._changed:
            self._waiting.append(Message(result, urgent))
            self._changed.notify_all()

    def close(self, patience_s: float = CLOSING_S) -> int:
        """Waits for what is on its way, and returns how many commands were not delivered."""
        with self._changed:
            self._changed.wait_for(lambda: not self._waiting, patience_s)
            self._closed = True
            self._changed.notify_all()
            return self._n_lost + len(self._waiting)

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
                else:
                    self._waiting.rotate(-1)
                    self._changed.wait(RETRY_S / len(self._waiting))

    def _attempt(self, message: Message) -> bool:
        """False if it should be tried again."""
        try:
            if not message.urgent and time.monotonic() > message.deadline:
                return self._drop(message, "it could not be reached in time")
            self._send(message)
        except OSError as error:
            if message.urgent and time.monotonic() >= self._next_alarm:
                self._next_alarm = time.monotonic() + ALARM_EVERY_S
                intent = message.result.intent
                log.error("\a%s: urgent %s not delivered (%s); retrying", self._host, intent, error)
            if not message.urgent and isinstance(error, UnconfirmedError):
                return self._drop(message, str(error))
            return False
        return True

    def _drop(self, message: Message, why: str) -> bool:
        self._n_lost += 1
        log.error("%s: gave up on %s: %s", self._host, message.result.intent, why)
        return True
