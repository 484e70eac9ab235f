"""Keeps a source of audio going for months. A block of None stands for lost audio."""

import contextlib
import functools
import queue
import sys
import threading
import time
from collections.abc import Callable, Generator, Iterable
from pathlib import Path

import numpy as np

from uvplugin.audio import SAMPLE_RATE, OnLoss, Samples
from uvplugin.audio.batching import MaxDelay
from uvplugin.audio.files import file_blocks, pipe_blocks
from uvplugin.audio.microphone import microphone_blocks
from uvplugin.errors import InputError
from uvplugin.util.health import Health

REOPEN_S = 1.0
SILENT_S = 60  # no room is digitally silent for so long
IDLE_S = 0.6  # longer than a block is ever gathered for

Blocks = Generator[Samples | None]


def is_live(source: str | None) -> bool:
    return source is None or source == "-" or not Path(source).is_file()


def blocks(
    source: str | None,
    microphone: str | None,
    health: Health,
    max_delay_s: MaxDelay = lambda: 0,
    waits: bool = False,
) -> Blocks:
    """Of a file, of standard input for "-", or else of the microphone."""
    if source is None:
        return lasting_microphone(microphone, health, max_delay_s, waits)
    read = functools.partial(_read, source, health)
    return never_blocking(read, max_delay_s) if is_live(source) else read(max_delay_s)


def _read(source: str, health: Health, max_delay_s: MaxDelay) -> Blocks:
    def read(on_loss: OnLoss) -> Generator[Samples]:
        if source == "-":
            with open(sys.stdin.fileno(), "rb", closefd=False) as pipe:
                yield from pipe_blocks(pipe, max_delay_s=max_delay_s, on_loss=on_loss)
        else:
            yield from file_blocks(Path(source), max_delay_s, on_loss)

    return _with_losses(read, health, "its samples were NaN or huge")


def _with_losses(read: Callable[[OnLoss], Generator[Samples]], health: Health, why: str) -> Blocks:
    lost = threading.Event()
    with contextlib.closing(read(lost.set)) as blocks:
        for block in blocks:
            if lost.is_set():
                lost.clear()
                health.set_passing("overload", f"audio was lost; {why}")
                yield None
            yield block


def lasting_microphone(
    device: str | None, health: Health, max_delay_s: MaxDelay, waits: bool = False
) -> Blocks:
    """Raises InputError only if it cannot be opened the first time, unless it ``waits``."""

    def read(on_loss: OnLoss) -> Generator[Samples]:
        return microphone_blocks(device, on_loss, max_delay_s)

    has_worked = False
    while True:
        n_silent = 0
        try:
            blocks = _with_losses(read, health, "this machine fell behind")
            with contextlib.closing(blocks):
                for block in blocks:
                    has_worked = True
                    if block is not None:
                        n_silent = 0 if block.any() else n_silent + len(block)
                    is_mute = n_silent > SILENT_S * SAMPLE_RATE
                    health.set(
                        "microphone", "it gives only silence; is it muted?" if is_mute else None
                    )
                    yield block
        except InputError as error:
            if not (has_worked or waits):
                raise
            health.set("microphone", f"{str(error).removeprefix('microphone: ')}; reopening it")
        yield None
        time.sleep(REOPEN_S)


def never_blocking(
    source: Callable[[MaxDelay], Iterable[Samples | None]], max_delay_s: MaxDelay
) -> Blocks:
    """With empty blocks while the source stalls, so that timers and signals are still served."""
    ready: queue.Queue[Samples | Exception | None] = queue.Queue(8)

    def read() -> None:
        try:
            # The listener can say what it has to spare only once it has heard all so far.
            for block in source(lambda: 0 if ready.unfinished_tasks else max_delay_s()):
                ready.put(block)
            ready.put(StopIteration())
        except Exception as error:
            ready.put(error)

    threading.Thread(target=read, daemon=True).start()
    while True:
        try:
            block = ready.get(timeout=IDLE_S)
        except queue.Empty:
            yield np.empty(0, np.float32)
            continue
        if isinstance(block, StopIteration):
            return
        if isinstance(block, Exception):
            raise block
        yield block
        ready.task_done()
