"""What listening costs: in a quiet room in real time, and over hours at full speed."""

import contextlib
import subprocess
import time
from collections.abc import Callable, Iterator, Sequence
from typing import Any

import numpy as np

from benchmarks.mixing import hiss, pcm
from benchmarks.report import print_table
from benchmarks.sound_server import sound_server
from benchmarks.speed.bench import BLOCK_SAMPLES, EXAMPLE, STARTER, Bench, blocks
from benchmarks.speed.process import PROGRAM, cpu_s, megabytes
from benchmarks.speed.served import Served
from uvplugin.audio import SAMPLE_RATE
from uvplugin.audio.files import read_audio

SETTLING_S = 4
LISTEN = [*PROGRAM, "listen", f"--intents={STARTER}"]


def quiet_room(bench: Bench) -> None:
    n_seconds = bench.scaled(40)
    room = hiss(np.random.default_rng(bench.seed), (n_seconds + 2 * SETTLING_S) * SAMPLE_RATE)

    def share(pid: int, wait: Callable[[int], None]) -> float:
        wait(SETTLING_S)
        before_s = cpu_s(pid)
        wait(n_seconds)
        return 100 * (cpu_s(pid) - before_s) / n_seconds

    def microphone() -> float:
        command, env = sound_server(bench.folder)
        with _running(command, env=env):
            time.sleep(1)
            with (
                _running(["paplay", bench.wav("room", room)], env=env),
                _running(LISTEN, env=env) as listen,
            ):
                return share(listen.pid, time.sleep)

    def pipe() -> float:
        chunks = map(pcm, blocks(room))
        with _running([*LISTEN, "--input", "-"], stdin=subprocess.PIPE, bufsize=0) as listen:

            def feed(seconds: int) -> None:
                start = time.monotonic()
                for sent in range(0, seconds * SAMPLE_RATE, BLOCK_SAMPLES):
                    time.sleep(max(start + sent / SAMPLE_RATE - time.monotonic(), 0))
                    listen.stdin.write(next(chunks))

            return share(listen.pid, feed)

    def idle_server() -> float:
        with Served(f"--intents={STARTER}") as served:
            return share(served.process.pid, time.sleep)

    ways = {"a microphone": microphone, "a pipe": pipe, "`serve`, idle": idle_server}
    for name, way in ways.items():
        bench.at_most(f"Share of a core in a quiet room: {name}", 0.5, way(), "%")


def hours(bench: Bench) -> None:
    """Commands and other talk, with as much quiet between them."""
    rng, total_s = np.random.default_rng(bench.seed), bench.scaled(2 * 3600)
    clips = [*bench.clips("barista", 200), *bench.clips("chatter", 200)]
    clips += [read_audio(EXAMPLE)] * bench.scaled(40)
    audios = [pcm(np.pad(clip, (0, len(clip))) + hiss(rng, 2 * len(clip))) for clip in clips]
    shares = (1 / 8, 1 / 2, 1)

    def weights(pid: int, feed: Callable[[bytes], object]) -> Iterator[float]:
        fed_s, sizes = 0.0, [0.0]
        for share in shares:
            while fed_s < share * total_s:
                feed(audio := audios[rng.integers(len(audios))])
                fed_s += len(audio) / 2 / SAMPLE_RATE
                sizes.append(megabytes(pid, "VmRSS"))
            yield float(np.median(sizes))
            sizes = sizes[-1:]
        yield megabytes(pid, "VmHWM")

    with _running([*LISTEN, "--input", "-"], stdin=subprocess.PIPE) as listen:
        listening = list(weights(listen.pid, listen.stdin.write))
    with Served("--config", bench.house) as served:
        serving = list(weights(served.process.pid, lambda audio: served.answer_s(audio, None)))
    bench.at_most("Peak memory while listening, starter intents", 150, listening[-1], " MB")
    print_table(
        ["Median memory, up to", *(f"{share * total_s / 3600:.2g} h" for share in shares), "Peak"],
        (
            [name, *(f"{size:.0f} MB" for size in sizes)]
            for name, sizes in (("`listen`, starter", listening), ("`serve`, the house", serving))
        ),
    )


@contextlib.contextmanager
def _running(command: Sequence[object], **options: Any) -> Iterator[Any]:
    quiet = subprocess.DEVNULL
    with subprocess.Popen(list(map(str, command)), stdout=quiet, stderr=quiet, **options) as child:
        try:
            yield child
            if child.poll():
                raise subprocess.CalledProcessError(child.returncode, child.args)
        finally:
            if child.stdin:
                child.stdin.flush()
            child.kill()
