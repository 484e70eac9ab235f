"""Shares a few recognition threads among all the clients."""

import contextlib
import threading
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor

from uvplugin.util.background import Returned, n_workers


class Workers(ThreadPoolExecutor):
    def __init__(self) -> None:
        super().__init__(max(n_workers(), 2))  # the fast lane may hold one
        self._fast_lane = threading.Lock()

    def do(self, job: Callable[[], Returned], is_ahead: bool) -> Returned:
        """Clients that send faster than anyone speaks get one worker between them."""
        with self._fast_lane if is_ahead else contextlib.nullcontext():
            return self.submit(job).result()
