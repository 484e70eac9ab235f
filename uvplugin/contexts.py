"""Tracks which groups of intents are switched on. A switch holds from the next decision."""

import math
import threading
import time
from collections.abc import Iterable, Mapping
from typing import Any

from uvplugin.grammar.intents import DEFAULT_GROUP, Intent
from uvplugin.yaml_schema.node import one_of

_FORM = "expected 'enable', 'disable' or 'only' with group names, and 'seconds' beside 'only'"


class Contexts:
    """Thread-safe. An unknown group raises ValueError, and nothing changes."""

    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._defaults: Mapping[str, bool] = {}
        self._switched: dict[str, bool] = {}
        self._only: tuple[frozenset[str], float] = frozenset(), -math.inf

    @property
    def active(self) -> frozenset[str]:
        with self._lock:
            only, until = self._only
            if time.monotonic() < until:
                return only
            return frozenset(g for g, on in self._defaults.items() if self._switched.get(g, on))

    def enable(self, *groups: str) -> None:
        self.apply({"enable": list(groups)})

    def disable(self, *groups: str) -> None:
        self.apply({"disable": list(groups)})

    def only(self, *groups: str, seconds: float | None = None) -> None:
        """Listens for these groups alone, until ``restore`` or for so many seconds."""
        self.apply({"only": list(groups), "seconds": seconds})

    def restore(self) -> None:
        """Ends ``only``."""
        self.apply({"only": None})

    def apply(self, request: Any) -> None:
        """Applies a switch in the form that hosts send."""
        if not isinstance(request, dict) or not request:
            raise ValueError(_FORM)
        seconds = request.get("seconds")
        if request.keys() - {"enable", "disable", "only", "seconds"} or not (
            seconds is None or (type(seconds) in (int, float) and seconds > 0 and "only" in request)
        ):
            raise ValueError(_FORM)
        with self._lock:
            on, off, only = (self._known(request.get(k)) for k in ("enable", "disable", "only"))
            self._switched |= dict.fromkeys(on, True) | dict.fromkeys(off, False)
            if "only" in request:
                until = time.monotonic() + min(seconds or math.inf, 1e12)
                self._only = frozenset(only), -math.inf if request["only"] is None else until

    def define(self, defaults: Mapping[str, bool]) -> None:
        with self._lock:
            self._defaults = defaults

    def allow(self, intent: Intent) -> bool:
        return bool(intent.urgent) or (intent.group or DEFAULT_GROUP) in self.active

    def _known(self, given: Any) -> Iterable[str]:
        groups = given if isinstance(given, list) else [] if given is None else [given]
        for group in groups:
            if not isinstance(group, str):
                raise ValueError(_FORM)
            if group not in self._defaults:
                known = one_of(group, self._defaults)
                raise ValueError(f"unknown group {group!r}; expected {known}")
        return groups
