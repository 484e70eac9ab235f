"""Speech that is nearly a command: cut from real orders and words, and in a synthetic voice."""

import argparse
import collections
import copy
import tempfile
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import yaml

from benchmarks.mixing import chatter, levelled, trimmed
from benchmarks.report import print_table
from benchmarks.sphinx import Parser
from uvplugin import Recognizer
from uvplugin.acoustic.features import STEP_S
from uvplugin.audio import SAMPLE_RATE, Samples
from uvplugin.audio.files import read_audio
from uvplugin.confidence.features import MINOR_WORDS
from uvplugin.decision.selection import most_important
from uvplugin.diagnostics.evaluation import Clip, read_manifest
from uvplugin.search.alignment import align
from uvplugin.streaming.recognizer import OnlineRecognizer

STEP_SAMPLES = round(STEP_S * SAMPLE_RATE)
OPPOSITES = {"On": "Off", "Up": "Down", "Left": "Right", "Yes": "No", "Go": "Stop"}

Document = dict[str, Any]


class Word(NamedTuple):
    text: str
    samples: Samples


class Negative(NamedTuple):
    kind: str
    samples: Samples


Suite = tuple[Document, list[Negative]]


def spoken_words(recognizer: Recognizer, clip: Clip, samples: Samples) -> list[Word]:
    """Of a clip that is rightly accepted. The cuts are model-labelled."""
    stream = OnlineRecognizer(lambda: recognizer.state, is_clip=True)
    recognition = most_important(stream.accept(samples) + stream.finish())
    if clip.outcome(recognition.result.intent, recognition.result.slots) != "right":
        return []
    sound, words = recognition.evidence.scores, recognition.commands[0].words
    path = align(sound.phones.frames, [[word.phones] for word in words])
    assert path is not None
    steps = [recognition.span[0], *(sound.first_step + end for _, end in path.labels)]
    parts = np.split(samples, STEP_SAMPLES * np.array(steps))[1:-1]
    return [Word(word.text, part) for word, part in zip(words, parts, strict=True)]


def rearranged(rng: np.random.Generator, texts: Sequence[str]) -> dict[str, list[int]]:
    """Each as the places of its words."""
    places, half = list(range(len(texts))), len(texts) // 2
    major = [at for at in places if texts[at] not in MINOR_WORDS]
    at, (one, other) = int(rng.choice(major)), rng.choice(major, 2, replace=False).tolist()
    return {
        "First half": places[:half],
        "Second half": places[half:],
        "Stuttered": places[: at + 1] + places[at:],
        "Reordered": [{one: other, other: one}.get(place, place) for place in places],
    }


def from_orders(data: Path, every: int) -> Iterator[Suite]:
    rng, intents = np.random.default_rng(0), data / "barista/intents.yaml"
    recognizer, parser, negatives = Recognizer(intents), Parser([intents]), []
    clips = read_manifest(data / "barista/manifest.tsv")
    for clip, talk in zip(clips[:: 3 * every], chatter(data, 10), strict=False):
        if not (words := spoken_words(recognizer, clip, read_audio(clip.path))):
            continue
        for kind, places in rearranged(rng, [word.text for word in words]).items():
            if parser([words[at].text for at in places])[0] is None:
                said = np.concatenate([words[at].samples for at in places])
                negatives.append(Negative(kind, np.pad(said, 8000)))
        order = levelled(np.concatenate([word.samples for word in words]))
        more = levelled(trimmed(talk, 15)[: int(rng.uniform(0.5, 1.5) * SAMPLE_RATE)])
        said = np.concatenate([more, order][:: rng.choice([1, -1])])
        negatives.append(Negative("Inside longer speech", np.pad(said, 8000)))
    yield (document := yaml.safe_load(intents.read_text())), negatives
    document, drinks = copy.deepcopy(document), document["lists"]["coffeeDrink"]["values"]
    unknown = [drink for drink in drinks if " " not in drink][::2]
    document["lists"]["coffeeDrink"]["values"] = [d for d in drinks if d not in unknown]
    orders = [clip for clip in clips[::every] if clip.slots["coffeeDrink"] in unknown]
    yield document, [Negative("Unknown name", read_audio(clip.path)) for clip in orders]


def from_words(data: Path, every: int) -> Iterator[Suite]:
    words = read_manifest(data / "short-words/manifest.tsv")[:: 2 * every]
    digits = read_manifest(data / "digits-8khz/manifest.tsv")[::every]
    for defined, said in [*OPPOSITES.items(), *zip(OPPOSITES.values(), OPPOSITES, strict=True)]:
        intents = {defined: {"data": [{"sentences": [defined]}]}}
        clips = (clip for clip in words if clip.intent == said)
        yield {"intents": intents}, [Negative("Opposite", read_audio(c.path)) for c in clips]
    for low, high in (0, 4), (5, 9):
        intents = {"Digit": {"data": [{"sentences": [f"{{{low}..{high}:digit}}"]}]}}
        clips = (clip for clip in digits if not low <= clip.slots["digit"] <= high)
        yield {"intents": intents}, [Negative("Out of range", read_audio(c.path)) for c in clips]


def synthetic(folder: Path) -> Suite:
    """As ``benchmarks.home`` wrote it."""
    rows = (line.split("\t") for line in (folder / "manifest.tsv").read_text().splitlines()[1:])
    negatives = [Negative(kind, read_audio(folder / file)) for file, *_, kind in rows if kind]
    return yaml.safe_load((folder / "intents.yaml").read_text()), negatives


def outcomes(suites: Sequence[Suite], work: Path) -> dict[str, collections.Counter[str]]:
    """For each kind: how many there are, and what came of them at normal and at high risk."""
    counts: dict[str, collections.Counter[str]] = collections.defaultdict(collections.Counter)
    for document, negatives in suites:
        for risk in ("normal", "high"):
            stakes = {"risk": risk, "confirm": False}
            intents = {name: entry | stakes for name, entry in document["intents"].items()}
            (path := work / "intents.yaml").write_text(
                yaml.safe_dump(document | {"intents": intents})
            )
            recognizer = Recognizer(path)
            for kind, samples in negatives:
                decision = recognizer.recognize(samples).decision
                for name in (kind, "All"):
                    counts[name].update([risk, f"{risk} {decision}"])
    return counts


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--home", type=Path, help="a folder that benchmarks.home has filled")
    parser.add_argument("--every", type=int, default=1, metavar="N", help="take every Nth clip")
    args = parser.parse_args()
    sources = {"Real": [*from_orders(args.data, args.every), *from_words(args.data, args.every)]}
    sources |= {"Synthetic": [synthetic(args.home)]} if args.home else {}
    columns = ("normal", "normal accept", "normal ask", "high accept")
    for source, suites in sources.items():
        with tempfile.TemporaryDirectory() as work:
            rows = sorted(outcomes(suites, Path(work)).items(), key=lambda row: row[0] == "All")
        print_table(
            [source, "Clips", "Accepted", "Asked about", "Accepted at high risk"],
            ([kind, *(counts[column] for column in columns)] for kind, counts in rows),
        )


if __name__ == "__main__":
    main()
