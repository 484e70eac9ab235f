"""`serve`, timed from outside: its satellites, and changes as it runs."""

import itertools
import random
import shutil
import time
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
from wyoming.event import Event

from benchmarks.mixing import pcm
from benchmarks.report import print_table
from benchmarks.speed.bench import STARTER, Bench
from benchmarks.speed.process import cpu_s, megabytes
from benchmarks.speed.served import Served
from uvplugin import Recognizer
from uvplugin.audio import SAMPLE_RATE, Samples

N_CLIENTS = 8


def trimmed(clips: Sequence[Samples], intents: Path) -> Iterator[Samples]:
    """From half a second before the speech to its very end."""
    recognizer = Recognizer(intents)
    for samples in clips:
        result = recognizer.recognize(samples)
        if result.start_s is not None and result.end_s is not None:
            start_s = max(result.start_s - 0.5, 0) if result.accepted else 0
            end_s = result.end_s if result.accepted else len(samples) / SAMPLE_RATE
            yield samples[int(start_s * SAMPLE_RATE) : int(end_s * SAMPLE_RATE)]


def latencies(served: Served, clips: Sequence[Samples], pause_s: float, together: bool) -> str:
    audios = [pcm(np.pad(clip, (0, int(pause_s * SAMPLE_RATE)))) for clip in clips]
    period_s, start = max(map(len, audios)) / 2 / SAMPLE_RATE + 0.5, time.monotonic()

    def client(number: int) -> list[float]:
        return [
            served.answer_s(
                audio,
                start + period_s * (turn + 1)
                if together
                else time.monotonic() + len(audio) / 2 / SAMPLE_RATE,
            )
            for turn, audio in enumerate(audios[number::N_CLIENTS])
        ]

    with ThreadPoolExecutor(N_CLIENTS) as pool:
        times_s = list(itertools.chain(*pool.map(client, range(N_CLIENTS))))
    return ", ".join(f"{1000 * value:.0f}" for value in np.percentile(times_s, [50, 95]))


def satellites(bench: Bench) -> None:
    barista = bench.intents("barista")
    cases = [
        ("barista", f"--intents={barista}", "barista"),
        ("The house, hearing chatter", f"--config={bench.house}", "chatter"),
    ]

    def rows() -> Iterator[list[str]]:
        for title, option, name in cases:
            clips = list(trimmed(bench.clips(name, 32), barista))
            with Served(option) as served:
                pid, ways = served.process.pid, list(itertools.product((0.7, 0.0), (False, True)))
                before_s = cpu_s(pid)
                found = [latencies(served, clips, *way) for way in ways]
                clip_ms = 1000 * (cpu_s(pid) - before_s) / len(ways) / len(clips)
                yield [title, *found, f"{clip_ms:.0f} ms", f"{megabytes(pid, 'VmHWM'):.0f} MB"]

    ways = ["0.7 s of pause", "All at once", "No pause", "All at once"]
    print_table(["Median and 95th percentile, ms", *ways, "CPU a clip", "Peak memory"], rows())


def changes(bench: Bench) -> None:
    folder, house = bench.folder, bench.house
    starter = Path(shutil.copytree(STARTER, folder / "starter"))

    def save(served: Served, number: int) -> None:
        for intents in (starter, folder / "intents"):
            (intents / "edited.yaml").write_text(
                f"intents: {{New: {{group: g{number}, data: {{sentences: new {number}}}}}}}\n"
            )
        while served.request(Event("uvplugin-context", {"enable": f"g{number}"})).type == "error":
            time.sleep(0.01)

    def switch(served: Served, _: int) -> None:
        served.request(Event("uvplugin-context", {"disable": "default"}))

    def slowest_s(served: Served, change: Callable[[Served, int], None]) -> float:
        times_s = []
        for number in range(bench.scaled(10)):
            time.sleep(random.uniform(0.2, 0.4))
            start = time.perf_counter()
            change(served, number)
            times_s.append(time.perf_counter() - start)
        return max(times_s)

    def rows() -> Iterator[list[str]]:
        cases = {"`intents/`": f"--intents={starter}", "The house": f"--config={house}"}
        for name, option in cases.items():
            bench.empty_cache()
            with Served(option) as cold:
                pass
            with Served(option) as served:
                saved_s, switched_s = (slowest_s(served, change) for change in (save, switch))
            (folder / "intents" / "edited.yaml").unlink()
            times = (f"{time_s:.2f} s" for time_s in (cold.start_s, served.start_s, saved_s))
            yield [name, *times, f"{1000 * switched_s:.0f} ms"]

    print_table(["", "Start", "Start, cached", "A save takes effect", "A context switch"], rows())
