"""CPU time beside PocketSphinx, turn and turn about on the same samples."""

import time
from collections.abc import Callable, Iterator, Sequence

import numpy as np

from benchmarks.mixing import mixed
from benchmarks.report import print_table
from benchmarks.speed.bench import STARTER, Bench, blocks
from benchmarks.sphinx import Sphinx
from uvplugin import Recognizer
from uvplugin.audio import SAMPLE_RATE, Samples
from uvplugin.audio.files import read_audio

STREAM_S = 120  # PocketSphinx and we take turns at streams of this length

Hear = Callable[[Samples], object]


def beside_sphinx(bench: Bench) -> None:
    rng, noise = np.random.default_rng(bench.seed), read_audio(bench.data / "barista/kitchen.wav")
    orders, talk = bench.clips("barista", 100), bench.talk(4 * STREAM_S)
    streams = np.array_split(talk, 4)
    barista, words = bench.intents("barista"), bench.intents("short-words")
    cases = [
        ("barista", barista, orders),
        ("barista at 12 dB", barista, [mixed(order, noise, 12, rng) for order in orders]),
        ("short-words", words, bench.clips("short-words", 1000)),
        ("digits-8khz", bench.intents("digits-8khz"), bench.clips("digits-8khz", 300)),
        ("chatter as a stream, starter intents", STARTER, streams),
        ("chatter as a stream, barista's", barista, streams),
        ("chatter as a stream, those of short-words", words, streams),
    ]

    def rows() -> Iterator[list[str]]:
        for title, intents, clips in cases:
            engines = _engines(Recognizer(intents), Sphinx([intents], False), clips is streams)
            ours_s, theirs_s = _cpu_s(engines, clips)
            bench.at_most(f"CPU time over PocketSphinx's: {title}", 0.5, ours_s / theirs_s)
            audio_s = sum(map(len, clips)) / SAMPLE_RATE
            yield [title, f"{audio_s:.0f}", f"{ours_s:.2f}", f"{theirs_s:.2f}"]

    print_table(["", "Audio, s", "CPU s", "PocketSphinx's"], rows())


def _engines(recognizer: Recognizer, sphinx: Sphinx, is_stream: bool) -> list[Hear]:
    if is_stream:
        return [lambda x: list(recognizer.listen(blocks(x))), lambda x: list(sphinx.listen(x))]
    return [recognizer.recognize, sphinx]


def _cpu_s(engines: Sequence[Hear], clips: Sequence[Samples]) -> list[float]:
    totals = [0.0] * len(engines)
    for samples in clips:
        for at, hear in enumerate(engines):
            began = time.process_time()
            hear(samples)
            totals[at] += time.process_time() - began
    return totals
