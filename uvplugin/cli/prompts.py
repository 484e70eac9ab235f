"""Asks for takes at the microphone, with a level meter."""

import contextlib
import sys
from collections.abc import Iterator

import numpy as np

from uvplugin.acoustic.network import SCORE_S
from uvplugin.audio import SAMPLE_RATE, Samples
from uvplugin.audio.microphone import microphone_blocks
from uvplugin.cli.output import report
from uvplugin.endpointer import Endpointer
from uvplugin.errors import InputError
from uvplugin.voice.takes import MAX_FILE_S, Take, TakeReader

N_TRIES = 3
WAIT_S = 12
METER_WIDTH, METER_DB = 30, 60


def prompted_takes(
    phrase: str, count: int, pause_s: float, microphone: str | None, reader: TakeReader
) -> Iterator[Take]:
    """Fewer than ``count`` if one fails every try."""
    with contextlib.closing(microphone_blocks(microphone)) as blocks:
        next(blocks)  # nobody is asked to speak until the microphone hears
        for number in range(1, count + 1):
            for _ in range(N_TRIES):
                print(f"Say {phrase!r} ({number} of {count})", file=sys.stderr)
                samples = _record(blocks, Endpointer(reader.detector), pause_s)
                try:
                    yield reader.analyse(samples, "that take")
                    break
                except InputError as error:
                    report(error)
            else:
                return


def _record(blocks: Iterator[Samples], endpointer: Endpointer, pause_s: float) -> Samples:
    """Up to the first such pause after speech; or silence, if nobody speaks in time."""
    heard = []
    for block in blocks:
        heard.append(block)
        show_meter(f"\r{meter(block)}")
        is_over = [endpointer.pause_steps * SCORE_S >= pause_s for _ in endpointer.steps(block)]
        if any(is_over) or endpointer.time_s >= (MAX_FILE_S if endpointer.utterance else WAIT_S):
            break
    show_meter("\n")
    return np.concatenate(heard)[: MAX_FILE_S * SAMPLE_RATE]


def peak_db(samples: Samples) -> float:
    return float(20 * np.log10(np.abs(samples).max(initial=1e-6)))


def meter(samples: Samples) -> str:
    decibels = max(peak_db(samples), -METER_DB)
    bar = "#" * round(METER_WIDTH * min(1, 1 + decibels / METER_DB))
    return f"[{bar:<{METER_WIDTH}}] {decibels:3.0f} dB {'too loud' if decibels > -0.1 else '':<8}"


def show_meter(text: str) -> None:
    if sys.stderr.isatty():
        print(text, end="", file=sys.stderr, flush=True)
