"""The few threads that do the recognising for every client."""

import contextlib
import os
import threading
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from typing import TypeVar

# More networks running at once than there are cores would only take more memory.
N_WORKERS = min(max(os.cpu_count() or 1, 2), 4)

Outcome = TypeVar("Outcome")


class Workers(ThreadPoolExecutor):
    def __init__(self) -> None:
        super().__init__(N_WORKERS)
        self._fast_lane = threading.Lock()

    def do(self, job: Callable[[], Outcome], is_ahead: bool) -> Outcome:
        """Clients that send faster than anyone speaks get one worker between them."""
        with self._fast_lane if is_ahead else contextlib.nullcontext():
            return self.submit(job).result()
