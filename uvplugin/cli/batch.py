"""Recognises many audio files in parallel, and gives the results in the files' order."""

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
from uvplugin.util.background import n_workers


class FileResult(NamedTuple):
    result: Result
    check: Check
    duration_s: float


class _Batch(NamedTuple):
    recognizer: Recognizer
    leaving: mmap.mmap  # one byte that forked workers share, and that needs no lock

    def recognize(self, file: Path) -> FileResult | InputError:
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
        return FileResult(recognition.result, recognition.check, n_samples / SAMPLE_RATE)


_worker = threading.local()


@contextlib.contextmanager
def recognizing(
    recognizer: Recognizer, files: Sequence[Path]
) -> Iterator[Iterator[FileResult | InputError]]:
    """Yields an outcome for each file. On leaving, the files in progress are abandoned."""
    batch = _Batch(recognizer, leaving := mmap.mmap(-1, 1))
    if (count := min(n_workers(), len(files))) == 1:
        yield map(batch.recognize, files)
        return

    def on_interrupt(*_: object) -> None:
        """A KeyboardInterrupt inside the pool's own code can leave one of its locks held."""
        leaving[0] = 1
        signal.signal(signal.SIGINT, signal.SIG_DFL)

    def outcomes() -> Iterator[FileResult | InputError]:
        for outcome in pool.map(_recognize, files):
            if leaving[0]:
                raise KeyboardInterrupt
            yield outcome

    pool, usual = _pool(batch, count), signal.signal(signal.SIGINT, on_interrupt)
    try:
        yield outcomes()
    finally:
        leaving[0] = 1
        pool.shutdown(cancel_futures=True)
        signal.signal(signal.SIGINT, usual)


def _pool(batch: _Batch, count: int) -> Executor:
    """Forks where it can: threads lose a tenth to the GIL, and spawning reloads everything."""
    if sys.platform == "linux":
        with contextlib.suppress(OSError):  # a sandbox may have no shared memory for its locks
            return ProcessPoolExecutor(
                count, multiprocessing.get_context("fork"), _start_worker, (batch,)
            )
    return ThreadPoolExecutor(count, "", _start_worker, (batch,))


def _start_worker(batch: _Batch) -> None:
    _worker.batch = batch
    if parent := multiprocessing.parent_process():

        def follow() -> None:
            parent.join()
            os._exit(1)

        threading.Thread(target=follow, daemon=True).start()  # or a killed parent would leave it


def _recognize(file: Path) -> FileResult | InputError:
    return _worker.batch.recognize(file)
