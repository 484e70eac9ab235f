"""Tracks what the host is saying and when, so that its voice is never taken for the user's."""

import contextlib
import threading
import time
from collections import deque
from collections.abc import Hashable, Iterator
from dataclasses import dataclass

TAIL_S = 0.2  # the loudspeaker's delay and the room's echo
LONGEST_S = 60.0  # a host that never reports the end must not leave us deaf
START_S, CHARACTER_S = 0.4, 0.07
# Allowed on top of a text's length: where the host reports the end, and where it does not.
REPORTED_SLACK_S, ESTIMATED_SLACK_S = 10.0, 2.0


def speaking_s(text: str) -> float:
    """About how long after it is asked to say this a host has finished."""
    return START_S + CHARACTER_S * len(text)


@dataclass
class _Stretch:
    key: Hashable
    start: float
    end: float
    text: str = ""

    def overlaps(self, start: float, end: float) -> bool:
        return self.start < end and start < self.end + TAIL_S


class HostSpeech:
    """All times are ``time.monotonic``.

    Speech at this microphone hides all but calls for help. A text, which may be spoken in any
    room, hides only the calls and answers that it holds.
    """

    def __init__(self, is_audible: bool = True) -> None:
        """Not ``is_audible`` for satellites, which are deaf while they themselves speak."""
        self._is_audible = is_audible
        self._stretches: deque[_Stretch] = deque(maxlen=64)
        self._texts: deque[_Stretch] = deque(maxlen=256)
        self._lock = threading.Lock()

    def begin(self, key: Hashable, at_most_s: float = LONGEST_S) -> None:
        """The texts that were expected under ``key`` last as long as this speech."""
        now = time.monotonic()
        with self._lock:
            if self._is_audible and not any(s.key == key and now < s.end for s in self._stretches):
                self._stretches.append(_Stretch(key, now, now + at_most_s))
            for stretch in (*self._stretches, *self._texts):
                if stretch.key == key and now < stretch.end:
                    stretch.end = max(stretch.end, now + at_most_s)

    def expect(self, key: Hashable, text: str, is_end_reported: bool = False) -> None:
        """Something has been asked to say this."""
        now, slack_s = time.monotonic(), REPORTED_SLACK_S if is_end_reported else ESTIMATED_SLACK_S
        with self._lock:
            self._texts.append(_Stretch(key, now, now + speaking_s(text) + slack_s, text))

    def end(self, key: Hashable) -> None:
        with self._lock:
            for stretch in (*self._stretches, *self._texts):
                if stretch.key == key:
                    stretch.end = min(stretch.end, time.monotonic())

    @contextlib.contextmanager
    def during(self, text: str) -> Iterator[None]:
        self.expect(key := object(), text)
        self.begin(key)
        try:
            yield
        finally:
            self.end(key)

    def overlaps(self, start: float, end: float) -> bool:
        with self._lock:
            return any(stretch.overlaps(start, end) for stretch in self._stretches)

    def texts(self, start: float, end: float) -> set[str]:
        """What may have been spoken then."""
        with self._lock:
            return {stretch.text for stretch in self._texts if stretch.overlaps(start, end)}

    def first_end_after(self, moment: float, within_s: float) -> float | None:
        """When the first speech is over that went on, or began, so soon after ``moment``."""
        with self._lock:
            ends = (
                s.end for s in self._stretches if s.end > moment and s.start < moment + within_s
            )
            return next(ends, None)
