"""Runs jobs in threads that, unlike an executor's, do not hold up the exit."""

import concurrent.futures
import os
import queue
import threading
from collections.abc import Callable
from concurrent.futures import Future
from typing import Any, TypeVar

MAX_WORKERS = 4  # each takes up to 40 MB while it recognises long speech

Returned = TypeVar("Returned")


def in_background(job: Callable[[], Returned]) -> Future[Returned]:
    future: Future[Returned] = Future()
    threading.Thread(target=_run, args=[job, future], daemon=True).start()
    return future


def is_done(future: Future[Any], within_s: float) -> bool:
    return bool(concurrent.futures.wait([future], within_s).done)


class Unfinished:
    """A thread-safe set of futures to wait for when closing."""

    def __init__(self) -> None:
        self._futures: set[Future[Any]] = set()

    def __len__(self) -> int:
        return len(self._futures)

    def add(self, future: Future[Returned]) -> Future[Returned]:
        self._futures.add(future)
        future.add_done_callback(self._futures.discard)
        return future

    def wait(self, within_s: float) -> int:
        """Returns how many are still not done."""
        return len(concurrent.futures.wait(self._futures.copy(), within_s).not_done)


class Worker:
    """Does its jobs one at a time, in order."""

    def __init__(self) -> None:
        self._jobs: queue.SimpleQueue[tuple[Callable[[], Any], Future[Any]]] = queue.SimpleQueue()
        self.unfinished = Unfinished()
        threading.Thread(target=self._work, daemon=True).start()

    def submit(self, job: Callable[[], Returned]) -> Future[Returned]:
        future: Future[Returned] = self.unfinished.add(Future())
        self._jobs.put((job, future))
        return future

    def _work(self) -> None:
        while True:
            _run(*self._jobs.get())


def _run(job: Callable[[], Returned], future: Future[Returned]) -> None:
    try:
        future.set_result(job())
    except Exception as error:
        future.set_exception(error)


def n_workers() -> int:
    """More networks running at once than there are cores would only take more memory."""
    n_cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
    return min(n_cores or 1, MAX_WORKERS)
