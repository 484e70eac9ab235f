"""How true the alike pairs of `check` are."""

import argparse
import collections
import math
from pathlib import Path

import numpy as np

from benchmarks.mixing import mixed
from benchmarks.report import print_table
from uvplugin import Recognizer
from uvplugin.audio.files import read_audio
from uvplugin.diagnostics.evaluation import read_manifest
from uvplugin.diagnostics.findings import Review
from uvplugin.diagnostics.simulate import as_if_said
from uvplugin.grammar.command import meaning_of

N_TOP = 5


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
    parser.add_argument("data", type=Path)
    data = parser.parse_args().data
    for name in ("short-words", "digits-8khz"):
        found = confusions(data, name)
        shown = [row for at, row in enumerate(found) if at < N_TOP or (row[1] or math.inf) <= N_TOP]
        print_table([name, "Rank by check", f"Errors, of {sum(row[2] for row in found)}"], shown)


if __name__ == "__main__":
    main()
