"""Each command, from the start of its process to its exit."""

import itertools
import statistics
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path

from benchmarks.report import print_table
from benchmarks.speed.bench import EXAMPLE, STARTER, Bench, duration
from benchmarks.speed.process import Cost, cost_of_success, cost_of_uvplugin
from benchmarks.speed.vocabularies import past_limits

N_RUNS = 3

Line = Sequence[object]


def each(bench: Bench) -> None:
    numbers = itertools.count()
    barista, words = bench.intents("barista"), bench.takes.words
    new_takes = bench.takes.takes(bench.speaker, words[-1])
    talk, orders = bench.wav("talk", bench.talk(300)), bench.files("barista", 100)
    (manifest := bench.folder / "manifest.tsv").write_text(
        "file\tintent\n" + "".join(f"{file}\t\n" for file in orders)
    )

    def using(intents: Path, *args: object) -> Callable[[], Line]:
        return lambda: [*args, f"--intents={intents}"]

    def first(line: Callable[[], Line]) -> Callable[[], Line]:
        def uncached() -> Line:
            bench.empty_cache()
            return line()

        return uncached

    def enrolling(beside: Path) -> Callable[[], Line]:
        """Three other takes each time, so that none of their models is in the cache."""
        chosen = itertools.combinations(new_takes, 3)

        def line() -> Line:
            own = bench.folder / f"enrolled-{next(numbers)}"
            return ["enroll", "New", *next(chosen), f"--intents={own}", f"--intents={beside}"]

        return line

    first_result = using(STARTER, "recognize", EXAMPLE)
    lines: dict[str, Callable[[], Line]] = {
        "`init`": lambda: ["init", bench.folder / f"new-{next(numbers)}"],
        "`recognize` one file, first run": first(first_result),
        "`recognize` one file": first_result,
        "`recognize` one file, the house": lambda: ["recognize", EXAMPLE, "--config", bench.house],
        "`recognize` 100 orders": using(barista, "recognize", *orders),
        "`evaluate --report`, 100 orders": using(barista, "evaluate", manifest, "--report"),
        "`listen` to one command": using(STARTER, "listen", "--input", EXAMPLE),
        "`listen` to 5 minutes of chatter": using(STARTER, "listen", "--input", talk),
        "`explain`": using(STARTER, "explain", EXAMPLE),
        "`enroll` three takes": enrolling(STARTER),
        "`enroll` beside 19 recorded words": enrolling(bench.recorded(19)),
        "`check`, starter": using(STARTER, "check"),
    }
    for count in (1000, 10_000):
        lines[f"`check`, {count:,} names, first run"] = first(using(bench.names(count), "check"))
        lines[f"`check`, {count:,} names"] = using(bench.names(count), "check")

    def rows() -> Iterator[list[str]]:
        for title, line in lines.items():
            # `check` exits with 1 when it finds that two names sound the same.
            run = cost_of_uvplugin if "check" in title else cost_of_success
            cost = _median([run(line(), cwd=bench.folder) for _ in range(N_RUNS)])
            if line is first_result:
                bench.at_most("Process start to first result, cache warm", 0.7, cost.seconds, " s")
            yield [title, duration(cost.seconds), f"{cost.peak_megabytes:.0f} MB"]

    print_table(["Command", "Time", "Peak memory"], rows())


def refusals(bench: Bench) -> None:
    def rows() -> Iterator[list[object]]:
        for name, text in past_limits():
            (path := bench.folder / "too-much.yaml").write_text(text)
            cost = cost_of_uvplugin(["check", "--intents", path], cwd=bench.folder)
            yield [name, duration(cost.seconds), cost.status]

    print_table(["Limit", "Refused in", "Status"], rows())


def _median(costs: Sequence[Cost]) -> Cost:
    return Cost._make(map(statistics.median, zip(*costs, strict=True)))
