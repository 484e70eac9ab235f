"""How time and memory grow with the vocabulary, the audio and the cores."""

import functools
import os

import numpy as np

from benchmarks.report import print_table
from benchmarks.speed.bench import ROOT, STARTER, Bench, duration
from benchmarks.speed.process import cost_of_success
from uvplugin import Recognizer
from uvplugin.acoustic.features import log_mel
from uvplugin.audio.files import read_audio


def names(bench: Bench) -> None:
    """Commands of that form with other names in them, and other talk."""
    commands = map(read_audio, sorted((ROOT / "tests" / "speech").glob("turn-on-*")))
    kinds = {"Commands": list(commands), "Chatter": bench.clips("chatter", 30)}
    recognizers = [Recognizer(bench.names(count)) for count in (100, 10_000)]
    rows = []
    for kind, clips in kinds.items():
        sounds = [recognizers[0].engine.score(log_mel(clip), 0) for clip in clips]

        def whole(recognizer: Recognizer) -> object:
            return list(map(recognizer.recognize, clips))  # noqa: B023

        def decode(recognizer: Recognizer) -> object:
            return [recognizer.engine.recognize(sound) for sound in sounds]  # noqa: B023

        for title, job in (("`recognize`", whole), ("search and verifier alone", decode)):
            few_s, many_s = (bench.median_s(functools.partial(job, r), 5) for r in recognizers)
            rows.append([f"{kind}, {title}", *(duration(s / len(clips)) for s in (few_s, many_s))])
            bench.at_most(f"10,000 names over 100: {kind.lower()}, {title}", 2, many_s / few_s)
    print_table(["A clip", "100 names", "10,000"], rows)


def length(bench: Bench) -> None:
    talk, rows = bench.talk(200), []
    files = bench.wav("once", talk), bench.wav("ten-times", np.tile(talk, 10))
    cost_of_success(["recognize", files[0], f"--intents={STARTER}"], cwd=bench.folder)
    for command in (["recognize"], ["listen", "--input"]):
        once, ten = costs = [
            cost_of_success([*command, file, f"--intents={STARTER}"], cwd=bench.folder)
            for file in files
        ]
        name, growth = f"`{command[0]}`", ten.peak_megabytes / once.peak_megabytes
        rows.append([name, *(f"{duration(c.seconds)}, {c.peak_megabytes:.0f} MB" for c in costs)])
        bench.at_most(f"Ten times the audio, time: {name}", 11, ten.seconds / once.seconds)
        bench.at_most(f"Ten times the audio, memory: {name}", 1.05, growth)
    print_table(["", "200 s of chatter", "Ten times that"], rows)


def cores(bench: Bench) -> None:
    """From start to exit, on one core and on two, in turn."""
    allowed, rows = sorted(os.sched_getaffinity(0)), []
    for name, count in (("barista", 310), ("short-words", 1500)):
        line = ["recognize", f"--intents={bench.intents(name)}", *bench.files(name, count)]
        cost_of_success(line[:3], cwd=bench.folder)
        one_s, two_s = (
            cost_of_success(
                line,
                cwd=bench.folder,
                preexec_fn=functools.partial(os.sched_setaffinity, 0, allowed[:n_cores]),
            ).seconds
            for n_cores in (1, 2)
        )
        rows.append([f"{len(line) - 2} files of {name}", duration(one_s), duration(two_s)])
        bench.at_least(f"`recognize` on two cores over one: {name}", 1.8, one_s / two_s)
    print_table(["`recognize`", "One core", "Two"], rows)
