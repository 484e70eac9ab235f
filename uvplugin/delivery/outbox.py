"""Sends commands to one recipient, in the background, so that it never holds up listening."""

import logging
import time
from collections.abc import Callable
from concurrent.futures import Future

from uvplugin.hosts.message import ORDINARY_LIFE_S, Message
from uvplugin.hosts.recipient import MAX_WAITING, RETRY_S, Recipient, UnconfirmedError
from uvplugin.util.background import Unfinished, Worker, in_background, is_done

ORDER_S = 0.5  # how long a command at a slow recipient keeps the next one waiting
LAST_SEND_S = 5 * ORDINARY_LIFE_S

log = logging.getLogger(__name__)


class Outbox:
    """Sends each command in order, at most once, and never late."""

    def __init__(self, recipient: Recipient) -> None:
        self.recipient = recipient
        self._worker = Worker()
        self._sending = Unfinished()
        self._lost: list[None] = []  # appending needs no lock

    def post(self, message: Message, then: Callable[[bool], None] = lambda _: None) -> None:
        """``then`` is told whether it was delivered."""
        if len(self._sending) >= MAX_WAITING:
            return then(self._drop(message, "too many commands are waiting"))
        outcome: Future[None] = Future()

        def send() -> None:
            then(self._deliver(message))
            outcome.set_result(None)

        self._sending.add(outcome)
        is_slow = self.recipient.is_slow
        self._worker.submit((lambda: is_done(in_background(send), ORDER_S)) if is_slow else send)

    def close(self) -> int:
        """Waits for what is on its way, and returns how many commands were not delivered."""
        if n_left := self._sending.wait(LAST_SEND_S):
            log.error("%s: stopping with %d commands unconfirmed", self.recipient.name, n_left)
        return len(self._lost) + n_left

    def _deliver(self, message: Message) -> bool:
        trouble = "it waited behind another"
        while not message.is_late:
            try:
                self.recipient.send(message)
                return True
            except UnconfirmedError as error:
                return self._drop(message, str(error))
            except OSError as error:
                trouble = str(error)
            except Exception as error:  # one bad message must not end all delivery
                return self._drop(message, repr(error))
            time.sleep(RETRY_S)
        return self._drop(message, f"it could not be delivered in time ({trouble})")

    def _drop(self, message: Message, why: str) -> bool:
        self._lost.append(None)
        log.error("%s: gave up on %s: %s", self.recipient.name, message.intent, why)
        return False
