"""Records takes at the microphone, with prompts and a level meter."""

import contextlib
import sys
import threading
from collections.abc import Iterator

from uvplugin.audio import Samples, peak_db
from uvplugin.audio.microphone import microphone_blocks
from uvplugin.cli.output import report
from uvplugin.enrolled.takes import LOST, Take, TakeReader, TakeRecorder
from uvplugin.errors import InputError

N_TRIES = 3
METER_WIDTH, METER_DB = 30, 60


def prompted_takes(
    phrase: str, count: int, pause_s: float, microphone: str | None, reader: TakeReader
) -> Iterator[Take]:
    """Yields ``count`` takes, or stops early once a take has failed every try."""
    lost = threading.Event()
    with contextlib.closing(microphone_blocks(microphone, lost.set)) as blocks:
        next(blocks)  # nobody is asked to speak until the microphone hears
        for number in range(1, count + 1):
            for _ in range(N_TRIES):
                print(f"Say {phrase!r} ({number} of {count})", file=sys.stderr)
                lost.clear()
                samples = _record(blocks, TakeRecorder(reader.detector, pause_s))
                if lost.is_set():
                    report(LOST)
                    continue
                try:
                    yield reader.analyse(samples, "that take")
                    break
                except InputError as error:
                    report(error)
            else:
                return


def _record(blocks: Iterator[Samples], recorder: TakeRecorder) -> Samples:
    for block in blocks:
        show_meter(f"\r{meter(block)}")
        if recorder.accept(block):
            break
    show_meter("\n")
    return recorder.samples


def meter(samples: Samples) -> str:
    decibels = max(peak_db(samples), -METER_DB)
    bar = "#" * round(METER_WIDTH * min(1, 1 + decibels / METER_DB))
    return f"[{bar:<{METER_WIDTH}}] {decibels:3.0f} dB {'too loud' if decibels > -0.1 else '':<8}"


def show_meter(text: str) -> None:
    if sys.stderr.isatty():
        print(text, end="", file=sys.stderr, flush=True)
