"""Own-voice commands through ``Recognizer``, at default settings."""

import argparse
import collections
import functools
import os
import tempfile
import time
from collections.abc import Callable, Iterator
from pathlib import Path

import numpy as np
import yaml

from benchmarks.mixing import mixed
from benchmarks.report import print_table
from benchmarks.takes import LAST_ENROLLED, TWINS, TakeSet
from uvplugin import Recognizer
from uvplugin.acoustic.model import AcousticModel
from uvplugin.audio import SAMPLE_RATE, Samples
from uvplugin.audio.files import read_audio
from uvplugin.diagnostics.evaluation import Clip, read_manifest
from uvplugin.enrolled.takes import MARGIN_S, TakeReader
from uvplugin.model import PACKAGED
from uvplugin.vad.detector import SpeechDetector

SNR_DB = 12
TYPED_SETS = ("barista", "short-words", "phrases")
CARRIERS = ("Open", "Close")

Counts = collections.Counter[str]
Row = list[object]


class Experiments:
    def __init__(self, data: Path, work: Path, every: int = 1) -> None:
        self._data, self._work = data, work
        self._set = TakeSet(data / "own-voice", every)
        self._audio = functools.cache(read_audio)

    def _recognizer(
        self, speaker: str, words: list[str], *more: Path, n_takes: int = 5
    ) -> Recognizer:
        own = self._set.write_intents(self._work / "own.yaml", speaker, words, n_takes)
        return Recognizer([own, *more])

    def accuracy(
        self, n_takes: int, noisy: bool = False, n_early: int = 0, correct: bool = False
    ) -> Counts:
        """The first ``n_early`` tests of a word do not count, but may be corrected."""
        counts, rng = Counts(), np.random.default_rng(0)
        for speaker, words in self._set.vocabularies():
            recognizer = self._recognizer(speaker, words, n_takes=n_takes)
            for clip in sorted(self._set.tests(speaker), key=lambda clip: clip.take):
                samples = self._audio(clip.path)
                if noisy:
                    samples = mixed(
                        samples, self._audio(self._data / "barista/kitchen.wav"), SNR_DB, rng
                    )
                truth = clip.word if clip.word in words else None
                outcome = Clip(clip.path, truth, {}).outcome(
                    recognizer.recognize(samples).intent, {}
                )
                if clip.take > LAST_ENROLLED + n_early:
                    group = "command" if truth else "twin" if clip.word in TWINS else "other"
                    counts.update([group, f"{group} {outcome}"])
                elif correct and outcome not in ("right", "ignored"):
                    recognizer.correct(samples, truth)
            for correction in recognizer.corrections():
                recognizer.undo(correction.id)
        return counts

    def all_words(self) -> Counts:
        counts = Counts()
        for speaker in self._set.speakers:
            recognizer = self._recognizer(speaker, self._set.words)
            for clip in self._set.tests(speaker):
                found = recognizer.recognize(self._audio(clip.path)).intent
                counts.update(
                    ["command", f"command {Clip(clip.path, clip.word, {}).outcome(found, {})}"]
                )
        return counts

    def in_sentences(self) -> Counts:
        """ "(open|close) {name}", joined from two of the speaker's clips, with recorded names."""
        counts, reader = Counts(), TakeReader(AcousticModel(PACKAGED), SpeechDetector())
        margin = int((MARGIN_S - 0.04) * SAMPLE_RATE)

        @functools.cache
        def trimmed(path: Path) -> Samples:
            return reader.read(path).samples

        for speaker, words in self._set.vocabularies():
            names = [word for word in words if word not in CARRIERS]
            values = [
                {"out": n, "recordings": list(map(str, self._set.takes(speaker, n)))} for n in names
            ]
            intents = {verb: {"data": [{"sentences": [f"{verb} {{name}}"]}]} for verb in CARRIERS}
            content = {"intents": intents, "lists": {"name": {"values": values}}}
            (path := self._work / "names.yaml").write_text(yaml.safe_dump(content))
            recognizer = Recognizer(path)
            tests = {(clip.word, clip.take): clip.path for clip in self._set.tests(speaker)}
            for (name, take), file in tests.items():
                if name not in CARRIERS and take <= LAST_ENROLLED + 4:
                    verb = CARRIERS[take % 2]
                    said = np.concatenate(
                        [trimmed(tests[verb, take])[:-margin], trimmed(file)[margin:]]
                    )
                    result = recognizer.recognize(said)
                    clip = Clip(file, verb if name in names else None, {"name": name})
                    group = "command" if clip.intent else "twin" if name in TWINS else "other"
                    counts.update([group, f"{group} {clip.outcome(result.intent, result.slots)}"])
        return counts

    def chatter(self, n_vocabularies: int) -> tuple[int, float]:
        """Accepts and hours. The vocabularies are different speakers', and each hears it all."""
        clips = read_manifest(self._data / "chatter/manifest.tsv")
        n_accepted, n_samples = 0, 0
        for speaker, words in list(self._set.vocabularies())[::3][:n_vocabularies]:
            recognizer = self._recognizer(speaker, words)
            for samples in (read_audio(clip.path) for clip in clips):
                n_accepted += sum(result.accepted for result in recognizer.listen([samples]))
                n_samples += len(samples)
        return n_accepted, n_samples / SAMPLE_RATE / 3600

    def beside_typed(self, name: str) -> Iterator[tuple[float, str]]:
        """The share right and a summary, without and then with ten enrolled words."""
        clips = read_manifest(self._data / name / "manifest.tsv")
        typed = [self._data / name / "intents.yaml"]
        speaker, words = next(self._set.vocabularies())
        for recognizer in (Recognizer(typed), self._recognizer(speaker, words, *typed)):
            seen, cpu_s = Counts(), 0.0
            for clip in clips:
                samples, began = read_audio(clip.path), time.process_time()
                result = recognizer.recognize(samples)
                cpu_s += time.process_time() - began
                seen[clip.outcome(result.intent, result.slots)] += 1
            right = seen["right"] / sum(bool(clip.intent) for clip in clips)
            yield right, f"{right:.1%}, {seen['wrong']}, {seen['false_accept']}, {cpu_s:.1f} s"


def accuracy_row(name: str, counts: Counts) -> Row:
    def share(groups: tuple[str, ...], outcome: str) -> str:
        part, whole = (sum(counts[f"{g} {o}".strip()] for g in groups) for o in (outcome, ""))
        return f"{part} of {whole} ({part / whole:.1%})" if whole else ""

    accepted = [share(g, "false_accept") for g in (("twin", "other"), ("twin",), ("other",))]
    return [
        name,
        share(("command",), "right"),
        counts["command wrong"],
        counts["command missed"],
        *accepted,
    ]


def print_counts(tests: dict[str, Callable[[], Counts]]) -> None:
    headings = ("Test", "Right", "Wrong", "Missed", "Others accepted", "Twins", "The rest")
    print_table(headings, (accuracy_row(name, test()) for name, test in tests.items()))


def words(run: Experiments) -> None:
    print_counts(
        {
            "5 takes": lambda: run.accuracy(5),
            "3 takes": lambda: run.accuracy(3),
            "1 take": lambda: run.accuracy(1),
            f"5 clean takes, kitchen noise at {SNR_DB} dB": lambda: run.accuracy(5, noisy=True),
            "5 takes, all 20 words enrolled": run.all_words,
            "Recorded names in a typed sentence": run.in_sentences,
        }
    )


def corrections(run: Experiments) -> None:
    print_counts(
        {
            "3 takes, last four tests": lambda: run.accuracy(3, n_early=4),
            "The same, after corrections": lambda: run.accuracy(3, n_early=4, correct=True),
        }
    )


def chatter(run: Experiments) -> None:
    n_accepted, hours = run.chatter(3)
    print(f"\nchatter: {n_accepted} accepted in {hours:.1f} hours")


def typed(run: Experiments) -> None:
    print_table(
        ("Right, wrong, false accepts, CPU", "Typed only", "With ten words enrolled"),
        ([name, *(cell for _, cell in run.beside_typed(name))] for name in TYPED_SETS),
    )


PARTS = {part.__name__: part for part in (words, corrections, chatter, typed)}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="with own-voice, chatter, barista and short-words")
    parser.add_argument("--every", type=int, default=1, metavar="N", help="take every Nth speaker")
    parser.add_argument("--parts", nargs="+", choices=PARTS, default=list(PARTS))
    args = parser.parse_args()
    with tempfile.TemporaryDirectory() as work:
        os.environ["XDG_CACHE_HOME"] = work
        run = Experiments(args.data.resolve(), Path(work), args.every)
        for part in args.parts:
            PARTS[part](run)


if __name__ == "__main__":
    main()
