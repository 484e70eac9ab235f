"""Many audio files, on every core and in their own order."""

import contextlib
import threading
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import NamedTuple

from uvplugin.audio import SAMPLE_RATE, Samples
from uvplugin.audio.files import file_blocks
from uvplugin.cores import n_threads
from uvplugin.errors import InputError
from uvplugin.recognizer import Recognizer
from uvplugin.verdict import Verdict


class Judged(NamedTuple):
    verdict: Verdict
    duration_s: float


@contextlib.contextmanager
def judging(
    recognizer: Recognizer, files: Sequence[Path]
) -> Iterator[Iterator[Judged | InputError]]:
    """One item for each file. On leaving, the files that are open are given up."""
    leaving = threading.Event()

    def judge(file: Path) -> Judged | InputError:
        n_samples = 0

        def blocks() -> Iterator[Samples]:
            nonlocal n_samples
            for block in file_blocks(file):
                if leaving.is_set():
                    return
                n_samples += len(block)
                yield block

        try:
            verdict = recognizer.verdict(blocks(), keeps_evidence=False)
        except InputError as error:
            return error
        return Judged(verdict, n_samples / SAMPLE_RATE)

    pool = ThreadPoolExecutor(n_workers := min(n_threads(), len(files)))
    try:
        yield pool.map(judge, files) if n_workers > 1 else map(judge, files)
    finally:
        leaving.set()
        pool.shutdown(cancel_futures=True)
