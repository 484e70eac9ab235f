"""Time and weigh `uvplugin serve` and `listen` from outside, on Linux."""

import argparse
import contextlib
import itertools
import os
import random
import re
import shutil
import socket
import subprocess
import sys
import tempfile
import threading
import time
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any

import numpy as np
from wyoming.audio import AudioChunk
from wyoming.event import Event, read_event, write_event

from benchmarks.house import write_house
from benchmarks.report import print_table
from uvplugin import Recognizer
from uvplugin.audio import SAMPLE_RATE, Samples
from uvplugin.audio.files import read_audio

N_CLIENTS = 8
CHUNK_BYTES = 320  # as Home Assistant sends them
STARTER = Path(__file__).parent.parent / "intents"
PROGRAM = (sys.executable, "-m", "uvplugin")


def pcm(samples: Samples) -> bytes:
    return (np.clip(samples, -1, 1) * 32767).astype("<i2").tobytes()


def megabytes(pid: int, key: str) -> float:
    found = re.search(rf"{key}:\s*(\d+)", Path(f"/proc/{pid}/status").read_text())
    assert found is not None
    return int(found[1]) * 1024 / 1e6


class Served(contextlib.AbstractContextManager["Served"]):
    def __init__(self, *options: str | Path) -> None:
        start = time.perf_counter()
        command = [*PROGRAM, "serve", "--uri", "tcp://127.0.0.1:0", *options]
        self.process = subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE)
        log = self.process.stderr
        assert log is not None
        self._port = int(next(line for line in log if b"serving on" in line).split(b":")[-1])
        self.start_s = time.perf_counter() - start
        threading.Thread(target=log.read, daemon=True).start()

    def __exit__(self, *_: object) -> None:
        self.process.terminate()
        self.process.wait()

    @contextlib.contextmanager
    def connection(self) -> Iterator[Any]:
        with socket.create_connection(("127.0.0.1", self._port)) as link:
            link.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, True)
            with link.makefile("rwb") as file:
                yield file

    def request(self, event: Event) -> Event:
        with self.connection() as file:
            write_event(event, file)
            reply = read_event(file)
        assert reply is not None
        return reply

    def answer_s(self, audio: bytes, end: float | None) -> float:
        """Streams in real time to ``end``, and times what follows, the intent stage included."""
        size = CHUNK_BYTES if end else 100 * CHUNK_BYTES
        with self.connection() as file:
            for at in range(0, len(audio), size):
                if end:
                    time.sleep(
                        max(
                            end
                            - max(len(audio) - at - size, 0) / 2 / SAMPLE_RATE
                            - time.monotonic(),
                            0,
                        )
                    )
                write_event(AudioChunk(SAMPLE_RATE, 2, 1, audio[at : at + size]).event(), file)
            write_event(Event("audio-stop"), file)
            reply = read_event(file)
        assert reply is not None
        if reply.data["text"]:
            self.request(Event("transcript", reply.data))
        return time.monotonic() - (end or 0)


def trimmed(folder: Path, intents: Path, count: int) -> list[Samples]:
    """From half a second before the speech to its very end."""
    recognizer, clips = Recognizer(intents), []
    for file in sorted((folder / "audio").iterdir())[:count]:
        result = recognizer.recognize(samples := read_audio(file))
        if result.start_s is not None and result.end_s is not None:
            start_s = max(result.start_s - 0.5, 0) if result.accepted else 0
            end_s = result.end_s if result.accepted else len(samples) / SAMPLE_RATE
            clips.append(samples[int(start_s * SAMPLE_RATE) : int(end_s * SAMPLE_RATE)])
    return clips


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


def satellites(data: Path, house: Path) -> None:
    barista = data / "barista" / "intents.yaml"
    cases: list[tuple[str, list[str | Path], list[Samples]]] = [
        ("barista", ["--intents", barista], trimmed(data / "barista", barista, 64)),
        ("The house, hearing chatter", ["--config", house], trimmed(data / "chatter", barista, 64)),
    ]

    def rows() -> Iterator[list[str]]:
        for name, options, clips in cases:
            with Served(*options) as served:
                ways = itertools.product((0.7, 0.0), (False, True))
                found = [latencies(served, clips, *way) for way in ways]
                yield [name, *found, f"{megabytes(served.process.pid, 'VmHWM'):.0f} MB"]

    ways = ["0.7 s of pause", "The same, all at once", "No pause", "The same, all at once"]
    print_table(["Median and 95th percentile, ms", *ways, "Peak memory"], rows())


def changes(folder: Path, house: Path) -> None:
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
        for number in range(10):
            time.sleep(random.uniform(0.2, 0.4))
            start = time.perf_counter()
            change(served, number)
            times_s.append(time.perf_counter() - start)
        return max(times_s)

    def rows() -> Iterator[list[str]]:
        cases = {"`intents/`": f"--intents={starter}", "The house": f"--config={house}"}
        for name, option in cases.items():
            shutil.rmtree(folder / "cache", ignore_errors=True)
            with Served(option) as cold:
                pass
            with Served(option) as served:
                saved_s, switched_s = (slowest_s(served, change) for change in (save, switch))
            times = (f"{time_s:.2f} s" for time_s in (cold.start_s, served.start_s, saved_s))
            yield [name, *times, f"{1000 * switched_s:.0f} ms"]

    print_table(["", "Start", "Start, cached", "A save takes effect", "A context switch"], rows())


def day(data: Path, house: Path, hours: float) -> None:
    """Commands and other talk, with as much quiet between them."""
    rng = np.random.default_rng(0)
    files = [
        file
        for name in ("barista", "chatter")
        for file in sorted((data / name / "audio").iterdir())[:200]
    ]
    clips = [
        read_audio(file)
        for file in [*files, *[STARTER.parent / "examples/kitchen-lights.flac"] * 40]
    ]
    audios = [
        pcm(np.pad(c, (0, len(c))) + rng.normal(0, 1e-3, 2 * len(c)).astype(np.float32))
        for c in clips
    ]

    def weights(pid: int, feed: Callable[[bytes], object]) -> Iterator[str]:
        fed_s = 0.0
        for share in (1 / 24, 1 / 4, 1 / 2, 3 / 4, 1):
            sizes = []
            while fed_s < share * hours * 3600:
                feed(audio := audios[rng.integers(len(audios))])
                fed_s += len(audio) / 2 / SAMPLE_RATE
                sizes.append(megabytes(pid, "VmRSS"))
            yield f"{np.median(sizes):.0f} MB"

    def rows() -> Iterator[list[str]]:
        command = [*PROGRAM, "listen", f"--intents={STARTER}", "--input", "-"]
        quiet = subprocess.DEVNULL
        with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=quiet, stderr=quiet) as listen:
            assert listen.stdin is not None
            yield ["`listen`, `intents/`", *weights(listen.pid, listen.stdin.write)]
        with Served("--config", house) as served:
            found = weights(served.process.pid, lambda audio: served.answer_s(audio, None))
            yield ["`serve`, the house", *found]

    print_table(
        ["Median memory, up to", *(f"{hours * n / 24:g} h" for n in (1, 6, 12, 18, 24))], rows()
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("part", choices=["changes", "satellites", "day"])
    parser.add_argument("--hours", type=float, default=24)
    args = parser.parse_args()
    with tempfile.TemporaryDirectory() as name, socket.socket() as absent:
        folder = Path(name)
        os.environ.update(XDG_CACHE_HOME=f"{name}/cache", XDG_STATE_HOME=f"{name}/state")
        (folder / "intents").mkdir()
        shutil.copy(STARTER / "help.yaml", folder / "intents")
        absent.bind(("127.0.0.1", 0))
        house = write_house(folder, absent, folder / "intents")
        if args.part == "changes":
            changes(folder, house)
        elif args.part == "satellites":
            satellites(args.data, house)
        else:
            day(args.data, house, args.hours)


if __name__ == "__main__":
    main()
