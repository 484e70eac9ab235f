"""`check`: its time and memory, how soon limits refuse, and how true its alike pairs are."""

import argparse
import collections
import math
import os
import random
import tempfile
from collections.abc import Iterator
from pathlib import Path

import numpy as np
import yaml

from benchmarks.mixing import mixed
from benchmarks.process import cost_of_uvplugin
from benchmarks.report import print_table
from training.spelling_words import split_dictionary
from uvplugin import Recognizer
from uvplugin.audio.files import read_audio
from uvplugin.evaluation import read_manifest
from uvplugin.grammar.command import meaning_of
from uvplugin.review.findings import Review
from uvplugin.review.typing_in import as_if_said

ROOMS = ("kitchen", "bedroom", "hall", "office", "garage", "porch", "attic", "nursery", "cellar")
THINGS = ("lamp", "light", "fan", "plug", "heater", "blind", "speaker", "TV", "sensor", "switch")
N_RUNS, N_TOP = 3, 5


def intents(sentences: list[str], **sections: object) -> str:
    return yaml.safe_dump({"intents": {"Do": {"data": [{"sentences": sentences}]}}, **sections})


def with_names(count: int) -> str:
    rng, words = random.Random(count), [word for word, _ in split_dictionary()[0] if word.isalpha()]
    names: set[str] = set()
    while len(names) < count:
        room, thing = rng.choice(ROOMS), rng.choice(THINGS)
        numbered = f"{room} {thing} {rng.randrange(200)}"
        names.add(f"{room} {rng.choice(words)} {thing}" if rng.random() < 0.7 else numbered)
    lists = {"name": {"values": sorted(names)}, "state": {"values": ["on", "off"]}}
    return intents(["(turn|switch) {state} [the] {name}", "turn [the] {name} {state}"], lists=lists)


def past_limits() -> Iterator[tuple[str, str]]:
    yield "File size", "# long\n" * 300_000
    yield "Nesting", "[" * 1_000_000
    yield "Aliases", "a: &0 [a]\n" + "".join(f"a{n}: &{n + 1} [*{n}, *{n}]\n" for n in range(30))
    yield "Values", "lists: {x: {values: [" + "a, " * 600_000 + "]}}"
    yield "Permutation", intents([f"({';'.join('abcdefghijklmnop')})"])
    yield "Range", intents(["go {0..999999999:n}"])
    yield (
        "Rules",
        intents(
            ["<r0>"],
            expansion_rules={"r40": "go"} | {f"r{n}": f"<r{n + 1}> <r{n + 1}>" for n in range(40)},
        ),
    )
    yield "Lists", intents([" ".join(f"{{0..9999:n{n}}}" for n in range(200))])
    yield "Overlap", intents(["[a|b] " * 24 + "a" + " (a|b)" * 24])


def timed(text: str, is_cached: bool = False) -> tuple[float, float, int]:
    """The median seconds and megabytes from start to exit, and the exit status."""
    runs = []
    with tempfile.TemporaryDirectory() as folder:
        (path := Path(folder, "a.yaml")).write_text(text)
        for run in range(N_RUNS):
            env = os.environ | {"XDG_CACHE_HOME": f"{folder}/{0 if is_cached else run}"}
            runs.append(cost_of_uvplugin(["check", "--intents", path], cwd=folder, env=env))
    seconds, peak_bytes, status = np.median(runs, axis=0)
    return seconds, peak_bytes / 2**20, int(status)


def confusions(data: Path, name: str) -> list[tuple[str, int | None, int]]:
    """Each pair: its rank by `check`, and how often one came first when the other was said.

    The clips are heard clean, and in noise for more errors to count. The most confused come first.
    """
    recognizer, rng = Recognizer(data / name / "intents.yaml"), np.random.default_rng(0)
    noise, texts = read_audio(data / "barista/kitchen.wav"), {}
    counts: collections.Counter[frozenset[str]] = collections.Counter()
    for clip in (clip for clip in read_manifest(data / name / "manifest.tsv") if clip.intent):
        samples = read_audio(clip.path)
        for heard in (samples, mixed(samples, noise, 12, rng)):
            for first in recognizer.recognize(heard).candidates[:1]:
                texts[got := meaning_of(first.intent, first.slots)] = first.text
                if got != (said := meaning_of(clip.intent or "", clip.slots)):
                    counts[frozenset([said, got])] += 1
    ranks: dict[frozenset[str], int] = {}
    for finding in Review(recognizer.engine).findings():
        if finding.kind == "sound_alike":
            both = (as_if_said(recognizer.engine, text, None) for text in finding.data["sentences"])
            ranks.setdefault(frozenset(one.commands[0].meaning for one in both), len(ranks) + 1)
    pairs = sorted(dict.fromkeys([*counts, *ranks]), key=lambda pair: -counts[pair])
    return [(", ".join(sorted(map(texts.__getitem__, p))), ranks.get(p), counts[p]) for p in pairs]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, nargs="?", help="without it, only the times")
    data = parser.parse_args().data
    rows = []
    for count in (1000, 10_000):
        cold, warm = (timed(with_names(count), is_cached) for is_cached in (False, True))
        rows.append([count, f"{cold[0]:.2f} s", f"{warm[0]:.2f} s", f"{cold[1]:.0f} MB"])
    print_table(["Names", "First run", "Again", "Peak memory"], rows)
    refusals = ((name, timed(text)) for name, text in past_limits())
    print_table(
        ["Limit", "Refused in", "Status"], ([n, f"{t[0]:.2f} s", t[2]] for n, t in refusals)
    )
    for name in ("short-words", "digits-8khz") if data else ():
        found = confusions(data, name)
        shown = [row for at, row in enumerate(found) if at < N_TOP or (row[1] or math.inf) <= N_TOP]
        print_table([name, "Rank by check", f"Errors, of {sum(row[2] for row in found)}"], shown)


if __name__ == "__main__":
    main()
