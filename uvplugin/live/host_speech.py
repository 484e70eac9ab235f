"""When the host is speaking, so that its voice is never taken for the user's."""

import contextlib
import threading
import time
from collections import deque
from collections.abc import Hashable, Iterator
from dataclasses import dataclass

TAIL_S = 0.2  # the loudspeaker's delay and the room's echo
LONGEST_S = 60.0  # a host that never reports the end must not leave us deaf
START_S, CHARACTER_S = 0.4, 0.07


def speaking_s(text: str) -> float:
    """About how long after it is asked to say this a host has finished."""
    return START_S + CHARACTER_S * len(text)


@dataclass
class _Stretch:
    key: Hashable
    start: float
    end: float


class HostSpeech:
    """All times are ``time.monotonic``."""

    def __init__(self) -> None:
        self._stretches: deque[_Stretch] = deque(maxlen=64)
        self._lock = threading.Lock()

    def begin(self, key: Hashable, at_most_s: float = LONGEST_S) -> None:
        now = time.monotonic()
        with self._lock:
            for stretch in self._stretches:
                if stretch.key == key and now < stretch.end:
                    stretch.end = max(stretch.end, now + at_most_s)
                    return
            self._stretches.append(_Stretch(key, now, now + at_most_s))

    def end(self, key: Hashable) -> None:
        with self._lock:
            for stretch in self._stretches:
                if stretch.key == key:
                    stretch.end = min(stretch.end, time.monotonic())

    @contextlib.contextmanager
    def during(self) -> Iterator[None]:
        self.begin(key := object())
        try:
            yield
        finally:
            self.end(key)

    def overlaps(self, start: float, end: float) -> bool:
        with self._lock:
            return any(s.start < end and start < s.end + TAIL_S for s in self._stretches)

    def first_end_after(self, moment: float, within_s: float) -> float | None:
        """When the first speech is over that went on, or began, so soon after ``moment``."""
        with self._lock:
            ends = (
                s.end for s in self._stretches if s.end > moment and s.start < moment + within_s
            )
            return next(ends, None)
