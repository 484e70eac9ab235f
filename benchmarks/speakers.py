"""Misses by sex, age and accent, on held-out speakers of the corpora that state them."""

import argparse
import collections
import csv
import tempfile
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

import numpy as np
import yaml

from benchmarks.report import FIGURES, panels, print_table, save
from benchmarks.sphinx import Sphinx
from training import corpora
from uvplugin import Recognizer
from uvplugin.audio.files import read_audio
from uvplugin.decision.thresholds import Thresholds

N_COMMANDS = 25
MIN_CLIPS = 20
AGES = {"teens": "under 30", "twenties": "under 30", "thirties": "30 to 49", "fourties": "30 to 49"}

Counts = dict[str, collections.Counter[str]]


class Said(NamedTuple):
    path: Path
    text: str
    groups: list[str]


def speechocean(root: Path) -> Iterator[Said]:
    """All are native speakers of Mandarin."""
    sexes, ages = (
        dict(line.split() for f in root.glob(f"*/{name}") for line in f.read_text().splitlines())
        for name in ("spk2gender", "spk2age")
    )
    for one in corpora.speechocean(root):
        if corpora.is_held_out(one.speaker):
            sex, age = sexes[one.speaker[-4:]], int(ages[one.speaker[-4:]])
            groups = ["all", "female" if sex == "f" else "male", "child" if age < 16 else "adult"]
            yield Said(one.path, one.text, [f"Mandarin accent, {group}" for group in groups])


def common_voice(root: Path) -> Iterator[Said]:
    with (root / "validated.tsv").open(encoding="utf-8", newline="") as table:
        rows = {r["path"]: r for r in csv.DictReader(table, delimiter="\t", quoting=csv.QUOTE_NONE)}
    for one in corpora.common_voice(root):
        if corpora.is_held_out(one.speaker):
            row = rows[one.path.name]
            age = row["age"] and AGES.get(row["age"], "50 and over")
            accent = row["accents"] and (
                "US" if "United States" in row["accents"] else "other accent"
            )
            groups = filter(
                None, ["all", row["gender"].replace("other", "other gender"), age, accent]
            )
            yield Said(one.path, one.text, [f"Common Voice, {group}" for group in groups])


def outcomes(clips: list[Said], work: Path) -> Counts:
    """Each sentence is a command among others, and the next few sentences are none."""
    counts: Counts = collections.defaultdict(collections.Counter)
    texts = [" ".join(corpora.words_of(clip.text)) for clip in clips]
    for first in range(0, len(clips), N_COMMANDS):
        own = texts[first : first + N_COMMANDS]
        intents = {text: {"risk": "normal", "data": [{"sentences": [text]}]} for text in own}
        (path := work / "intents.yaml").write_text(yaml.safe_dump({"intents": intents}))
        recognizer, sphinx = Recognizer(path), Sphinx([path], bestpath=False)
        recognizer.engine.thresholds = Thresholds()  # the bank holds some of these very sentences
        for at in range(first, min(first + N_COMMANDS + 3, len(clips))):
            samples = read_audio(clips[at].path)
            heard = {"ours": recognizer.recognize(samples).intent, "peer": sphinx(samples)[0]}
            kind, truth = ("command", texts[at]) if texts[at] in own else ("other", None)
            errors = [f"{engine} {kind}" for engine, intent in heard.items() if intent != truth]
            for group in clips[at].groups:
                counts[group].update([kind, *errors])
    return counts


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("speechocean", type=Path)
    parser.add_argument("common_voice", type=Path)
    parser.add_argument("--figures", type=Path, default=FIGURES)
    args = parser.parse_args()
    counts: Counts = {}
    with tempfile.TemporaryDirectory() as work:
        for clips in (list(speechocean(args.speechocean)), list(common_voice(args.common_voice))):
            mixed = [clips[at] for at in np.random.default_rng(0).permutation(len(clips))]
            counts |= outcomes(mixed, Path(work))
    groups = {name: c for name, c in sorted(counts.items()) if c["command"] >= MIN_CLIPS}
    figure, (axis,) = panels(1)
    figure.set_size_inches(7, 4)
    for shift, engine, label in ((-0.2, "ours", "uvplugin"), (0.2, "peer", "PocketSphinx")):
        missed = [100 * c[f"{engine} command"] / c["command"] for c in groups.values()]
        axis.barh(np.arange(len(groups)) + shift, missed, 0.4, label=label)
    axis.set_yticks(range(len(groups)), [f"{name} ({c['command']})" for name, c in groups.items()])
    axis.invert_yaxis()
    axis.set_xlabel("Commands not right, %")
    axis.legend()
    save(figure, args.figures / "speakers.svg")
    columns = ("command", "ours command", "peer command", "other", "ours other", "peer other")
    print_table(
        ["Group", "Commands", "Not right", "PocketSphinx", "Others", "Accepted", "PocketSphinx"],
        ([name, *(c[column] for column in columns)] for name, c in groups.items()),
    )


if __name__ == "__main__":
    main()
