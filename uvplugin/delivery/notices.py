"""Sends the contacts other news, such as a withdrawn call or a lost microphone."""

import functools
import logging
import time
from collections.abc import Sequence

from uvplugin.hosts.message import Notice
from uvplugin.hosts.recipient import Recipient
from uvplugin.util.background import Worker

FIRST_PAUSE_S, LONGEST_PAUSE_S = 1.0, 60.0
LIFE_S = 24 * 3600.0
LAST_NOTICE_S = 10.0

log = logging.getLogger(__name__)


class Notices:
    """Each contact gets the notices in order, and each notice is tried for a day."""

    def __init__(self, recipients: Sequence[Recipient]) -> None:
        self._workers = {one: Worker() for one in recipients if one.is_contact}

    def post(self, notice: Notice, to_second_contact: bool = False) -> None:
        log.warning("%s. %s", notice.title, notice.text)
        for contact, worker in self._workers.items():
            if to_second_contact or not contact.is_second_contact:
                worker.submit(functools.partial(_tell, contact, notice))

    def close(self) -> None:
        deadline = time.monotonic() + LAST_NOTICE_S
        for worker in self._workers.values():
            worker.unfinished.wait(max(deadline - time.monotonic(), 0))


def _tell(contact: Recipient, notice: Notice) -> None:
    pause_s = FIRST_PAUSE_S
    while time.time() < notice.time + LIFE_S:
        try:
            return contact.tell(notice)
        except OSError as error:
            if pause_s == FIRST_PAUSE_S:
                log.error("%s: %r not delivered (%s); retrying", contact.name, notice.title, error)
        time.sleep(pause_s)
        pause_s = min(2 * pause_s, LONGEST_PAUSE_S)
