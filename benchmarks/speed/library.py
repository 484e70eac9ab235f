"""Each feature of ``uvplugin.Recognizer``, on a small input and a large one."""

import shutil
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path

from benchmarks.report import print_table
from benchmarks.speed.bench import EXAMPLE, STARTER, Bench, blocks, duration
from uvplugin import Recognizer, Settings
from uvplugin.audio import SAMPLE_RATE, Samples
from uvplugin.audio.files import read_audio
from uvplugin.diagnostics.simulate import as_if_said


def features(bench: Bench) -> None:
    print_table(["Python", "Small", "Time", "Large", "Time"], _rows(bench))


def _rows(bench: Bench) -> Iterator[list[str]]:
    typed = {"starter": STARTER, "10,000 names": bench.names(10_000)}
    recorded = {"1 recorded word": bench.recorded(1), "19": bench.recorded(19)}
    example, talk = read_audio(EXAMPLE), bench.talk(300)
    said = bench.takes.tests(bench.speaker)[0].path

    def row(title: str, inputs: dict[str, Path], seconds: Callable[[Path], float]) -> list[str]:
        return [
            title,
            *(cell for name, p in inputs.items() for cell in (name, duration(seconds(p)))),
        ]

    def cold_s(intents: Path) -> float:
        bench.empty_cache()
        return bench.median_s(lambda: Recognizer(intents), 1)

    def using(job: Callable[[Recognizer], object]) -> Callable[[Path], float]:
        def seconds(intents: Path) -> float:
            recognizer = Recognizer(intents)
            return bench.median_s(lambda: job(recognizer))

        return seconds

    def corrected_s(intents: Path) -> float:
        copy = Path(shutil.copy(intents, bench.folder / f"corrected-{intents.name}"))
        return using(lambda recognizer: recognizer.correct(said, None))(copy)

    def streams(title: str, recognizer: Recognizer) -> list[str]:
        def cells(samples: Samples) -> Sequence[str]:
            time_s = bench.median_s(lambda: list(recognizer.listen(blocks(samples))), 1)
            return f"{len(samples) / SAMPLE_RATE:.0f} s of chatter", duration(time_s)

        return [title, *cells(talk[: 10 * SAMPLE_RATE]), *cells(talk)]

    for inputs, clip in ((typed, example), (recorded, read_audio(said))):
        yield row("Load, first time", inputs, cold_s)
        yield row("Load, cached", inputs, lambda path: bench.median_s(lambda: Recognizer(path)))
        yield row("`reload`", inputs, using(Recognizer.reload))
        yield row("`recognize`", inputs, using(lambda r: r.recognize(clip)))  # noqa: B023
    yield row("`correct`", recorded, corrected_s)
    yield row("A typed sentence", typed, using(lambda r: as_if_said(r.engine, "turn it on", None)))
    yield streams("`listen`", Recognizer(STARTER))
    yield streams("With 19 recorded words", Recognizer([STARTER, recorded["19"]]))
    yield streams("With a wake phrase", Recognizer(STARTER, settings=Settings(wake="hey computer")))
