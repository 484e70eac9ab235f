"""Many audio files, on every core and in their own order."""

import contextlib
import mmap
import multiprocessing
import os
import signal
import sys
import threading
from collections.abc import Iterator, Sequence
from concurrent.futures import Executor, ProcessPoolExecutor, ThreadPoolExecutor
from pathlib import Path
from typing import NamedTuple

from uvplugin.audio import SAMPLE_RATE, Samples
from uvplugin.audio.files import file_blocks
from uvplugin.decision.recognition import Check
from uvplugin.errors import InputError
from uvplugin.recognizer import Recognizer
from uvplugin.result import Result
from uvplugin.util.cores import n_workers


class Judged(NamedTuple):
    result: Result
    check: Check
    duration_s: float


class _Judge(NamedTuple):
    recognizer: Recognizer
    leaving: mmap.mmap  # one byte that forked workers share, and that needs no lock

    def judged(self, file: Path) -> Judged | InputError:
        n_samples = 0

        def blocks() -> Iterator[Samples]:
            nonlocal n_samples
            for block in file_blocks(file):
                if self.leaving[0]:
                    return
                n_samples += len(block)
                yield block

        try:
            recognition = self.recognizer.recognition(blocks())
        except InputError as error:
            return error
        return Judged(recognition.result, recognition.check, n_samples / SAMPLE_RATE)


_worker = threading.local()


@contextlib.contextmanager
def judging(
    recognizer: Recognizer, files: Sequence[Path]
) -> Iterator[Iterator[Judged | InputError]]:
    """One item for each file. On leaving, the files that are open are given up."""
    judge = _Judge(recognizer, leaving := mmap.mmap(-1, 1))
    if (count := min(n_workers(), len(files))) == 1:
        yield map(judge.judged, files)
        return

    def on_interrupt(*_: object) -> None:
        """A KeyboardInterrupt inside the pool's own code can leave one of its locks held."""
        leaving[0] = 1
        signal.signal(signal.SIGINT, signal.SIG_DFL)

    def outcomes() -> Iterator[Judged | InputError]:
        for outcome in pool.map(_judged, files):
            if leaving[0]:
                raise KeyboardInterrupt
            yield outcome

    pool, usual = _pool(judge, count), signal.signal(signal.SIGINT, on_interrupt)
    try:
        yield outcomes()
    finally:
        leaving[0] = 1
        pool.shutdown(cancel_futures=True)
        signal.signal(signal.SIGINT, usual)


def _pool(judge: _Judge, count: int) -> Executor:
    """Threads lose a tenth to the interpreter's lock, and a fresh process must load everything."""
    if sys.platform == "linux":
        with contextlib.suppress(OSError):  # a sandbox may have no shared memory for its locks
            return ProcessPoolExecutor(count, multiprocessing.get_context("fork"), _begin, (judge,))
    return ThreadPoolExecutor(count, "", _begin, (judge,))


def _begin(judge: _Judge) -> None:
    _worker.judge = judge
    if parent := multiprocessing.parent_process():

        def follow() -> None:
            parent.join()
            os._exit(1)

        threading.Thread(target=follow, daemon=True).start()  # or a killed parent would leave it


def _judged(file: Path) -> Judged | InputError:
    return _worker.judge.judged(file)
