"""Tracks what is wrong right now, for the log and for every host that can show it."""

import logging
import threading
import time
from collections.abc import Callable, Iterator
from typing import Any, Literal

PASSING_S = 60.0  # how long a trouble that came and went stays in view
OFFLINE = {"state": "offline", "problems": {}}  # the report that a host is left with

Status = Literal["ok", "note", "problem"]
Checkup = Iterator[tuple[Status, str]]  # what a check by `doctor` gives

log = logging.getLogger(__name__)


class Health:
    def __init__(self) -> None:
        self._problems: dict[str, str] = {}
        self._passing: dict[str, float] = {}
        self._watchers: list[Callable[[], None]] = []
        self._lock = threading.Lock()

    @property
    def report(self) -> dict[str, Any]:
        with self._lock:
            return {"state": "degraded" if self._problems else "ok", "problems": {**self._problems}}

    @property
    def lines(self) -> list[str]:
        return [f"{part}: {problem}" for part, problem in self.report["problems"].items()]

    @property
    def summary(self) -> str:
        return "; ".join(self.lines) or "ok"

    def watch(self, on_change: Callable[[], None]) -> None:
        """``on_change`` must not block."""
        self._watchers.append(on_change)

    def set(self, part: str, problem: str | None) -> None:
        with self._lock:
            if self._problems.get(part) == problem:
                return
            self._problems.pop(part, None)
            if problem:
                self._problems[part] = problem
        log.log(logging.ERROR if problem else logging.INFO, "%s: %s", part, problem or "ok again")
        for on_change in self._watchers:
            on_change()

    def set_passing(self, part: str, problem: str) -> None:
        """Sets a problem that clears itself, because nothing will report its end."""
        self._passing[part] = time.monotonic() + PASSING_S
        self.set(part, problem)

    def forget_passed(self) -> None:
        for part, until in list(self._passing.items()):
            if time.monotonic() > until:
                del self._passing[part]
                self.set(part, None)
