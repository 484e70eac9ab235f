"""Commands in a stream: over talk, in an hour of noise, with long pauses, after a wake phrase."""

import argparse
import collections
import itertools
import tempfile
import time
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np

from benchmarks.accuracy import SETS
from benchmarks.mixing import chatter, levelled, trimmed
from benchmarks.negatives import spoken_words
from benchmarks.report import print_table
from benchmarks.takes import TakeSet
from uvplugin import Recognizer, Result, Settings
from uvplugin.audio import SAMPLE_RATE, Samples
from uvplugin.audio.files import read_audio
from uvplugin.diagnostics.evaluation import Clip, read_manifest
from uvplugin.streaming.wake_stream import WakeStream

SLACK_S = 0.3
HEADINGS = ("Stream", "Commands", "Right", "Wrong", "Twice", "False accepts", "Hours")

Said = tuple[Clip, Samples]


class Scene(NamedTuple):
    samples: Samples
    places: list[tuple[Clip, float, float]]  # with the start and the end, in seconds


def unbroken(clips: Iterable[Samples], below_db: float) -> Samples:
    """Talk with the silence between its sentences taken out."""
    return np.concatenate([levelled(trimmed(clip), below_db) for clip in clips])


def scene(said: Sequence[Said], background: Samples, gap_s: float) -> Scene:
    rng, at, places = np.random.default_rng(0), 0, []
    gaps = (gap_s * SAMPLE_RATE * rng.uniform(0.7, 1.3, len(said) + 1)).astype(int)
    samples = np.resize(background, gaps.sum() + sum(len(speech) for _, speech in said))
    for (clip, speech), gap in zip(said, gaps.tolist(), strict=False):
        at += gap + len(speech)
        samples[at - len(speech) : at] += levelled(speech)
        places.append((clip, (at - len(speech)) / SAMPLE_RATE, at / SAMPLE_RATE))
    return Scene(samples, places)


def tally(results: Iterable[Result], played: Scene) -> collections.Counter[str]:
    counts = collections.Counter({"commands": len(played.places), "samples": len(played.samples)})
    fired = set()
    for result in (result for result in results if result.accepted):
        middle = ((result.start_s or 0) + (result.end_s or 0)) / 2
        place = next((p for p in played.places if p[1] - SLACK_S < middle < p[2] + SLACK_S), None)
        if place is None:
            counts["false"] += 1
        else:
            counts[
                "twice" if place[1] in fired else place[0].outcome(result.intent, result.slots)
            ] += 1
            fired.add(place[1])
    return counts


def heard(recognizer: Recognizer, played: Scene) -> collections.Counter[str]:
    return tally(recognizer.listen([played.samples]), played)


def row(title: str, counts: collections.Counter[str]) -> list[object]:
    right, hours = counts["right"] / counts["commands"], counts["samples"] / SAMPLE_RATE / 3600
    others = (counts[kind] for kind in ("wrong", "twice", "false"))
    return [title, counts["commands"], f"{right:.1%}", *others, f"{hours:.1f}"]


class Streams:
    def __init__(self, data: Path, work: Path, every: int = 1) -> None:
        self._data, self._work, self._every = data, work, every
        self._talk = unbroken(chatter(data, every), 10)

    def _said(self, name: str, every: int = 1) -> list[Said]:
        clips = [c for c in read_manifest(self._data / name / "manifest.tsv") if c.intent]
        return [(clip, read_audio(clip.path)) for clip in clips[:: self._every * every]]

    def _recognizer(self, name: str, settings: Settings | None = None) -> Recognizer:
        return Recognizer(self._data / name / "intents.yaml", settings=settings)

    def phrases_over_talk(self) -> collections.Counter[str]:
        return heard(self._recognizer("phrases"), scene(self._said("phrases"), self._talk, 3))

    def own_voice_over_talk(self) -> collections.Counter[str]:
        takes, counts = TakeSet(self._data / "own-voice", self._every), collections.Counter[str]()
        for at, speaker in enumerate(takes.speakers):
            words = takes.words[at % 2 :: 2]
            recognizer = Recognizer(takes.write_intents(self._work / "own.yaml", speaker, words))
            tests = [clip for clip in takes.tests(speaker) if clip.word in words][::2]
            said = [(Clip(clip.path, clip.word, {}), read_audio(clip.path)) for clip in tests]
            talk = self._talk[at * len(self._talk) // len(takes.speakers) :]
            counts += heard(recognizer, scene(said, talk, 3))
        return counts

    def in_noise(self) -> Iterator[list[object]]:
        """The same sound as one stream, and cut into clips."""
        recognizer, noise = (
            self._recognizer("barista"),
            read_audio(self._data / "barista/kitchen.wav"),
        )
        played = scene(self._said("barista"), levelled(noise, 9), 3)
        yield row("barista in kitchen noise", heard(recognizer, played))
        counts = collections.Counter(commands=len(played.places), samples=len(played.samples))
        for clip, start_s, end_s in played.places:
            result = recognizer.recognize(
                played.samples[int(start_s * SAMPLE_RATE) : int(end_s * SAMPLE_RATE)]
            )
            counts[clip.outcome(result.intent, result.slots)] += 1
        yield row("The same, one by one", counts)

    def slow(self) -> Iterator[list[object]]:
        """Two pauses of 2 s in each order, between words."""
        rng, plain, said = np.random.default_rng(0), self._recognizer("barista"), []
        for clip, samples in self._said("barista", 3):
            if words := spoken_words(plain, clip, samples):
                pauses = rng.choice(len(words) - 1, 2, replace=False)
                parts = (
                    np.pad(w.samples, (0, 2 * SAMPLE_RATE * (at in pauses)))
                    for at, w in enumerate(words)
                )
                said.append((clip, np.concatenate(list(parts))))
        played = scene(said, rng.normal(0, 3e-4, SAMPLE_RATE).astype(np.float32), 5)
        patient = self._recognizer("barista", Settings(pause_seconds=2))
        yield row("barista with 2 s pauses, `pause_seconds: 2`", heard(patient, played))
        yield row("The same, by default", heard(plain, played))

    def woken(self) -> Iterator[list[object]]:
        """A phrase of one speaker's wakes it, and the next phrase is the command."""
        phrases = self._said("phrases")
        wakes = [trimmed(samples) for clip, samples in phrases if clip.intent == "Computer"]
        commands = [(c, trimmed(s)) for c, s in phrases if c.intent != "Computer"][::5]
        recognizer = self._recognizer("phrases", Settings(wake=["computer"]))
        for title, gap_s in (("In the same breath", 0.0), ("After 2 s", 2.0)):
            said = [
                (
                    clip,
                    np.append(
                        np.pad(levelled(wake), (0, int(gap_s * SAMPLE_RATE))), levelled(samples)
                    ),
                )
                for (clip, samples), wake in zip(commands, itertools.cycle(wakes))
            ]
            yield row(f"{title}, over talk", heard(recognizer, scene(said, self._talk, 3)))
        yield row("With no wake phrase", heard(recognizer, scene(commands, self._talk, 3)))

    def spotted(self) -> collections.Counter[str]:
        """Wake phrases alone, each between two sentences that are as loud, with no pause."""
        talk, said = chatter(self._data, self._every), self._said("phrases", 3)
        wake = self._recognizer("phrases", Settings(wake=_PHRASES)).state.wake
        assert wake is not None
        counts = collections.Counter(commands=len(said))
        for (clip, samples), sentence, later in zip(said, talk, reversed(talk), strict=False):
            before, after = levelled(trimmed(sentence)), levelled(trimmed(later))
            start_s, stream = len(before) / SAMPLE_RATE, WakeStream(wake)
            parts = [before, levelled(trimmed(samples)), after[: 2 * SAMPLE_RATE]]
            counts["samples"] += sum(map(len, parts))
            for name, end_s in stream.accept(np.concatenate(parts)) + stream.finish():
                is_right = name.title().replace(" ", "") == clip.intent
                counts["false" if end_s < start_s else "right" if is_right else "wrong"] += 1
        return counts

    def wakings(self) -> str:
        wake = self._recognizer("phrases", Settings(wake=_PHRASES)).state.wake
        assert wake is not None
        stream, talk = WakeStream(wake), chatter(self._data, self._every)
        names = [name for clip in talk for name, _ in stream.accept(clip)]
        return f"Wakings in {sum(map(len, talk)) / SAMPLE_RATE / 3600:.2f} h of chatter: {names}"

    def delays(self, name: str) -> list[object]:
        """From the last phone to the result, with audio in 20 ms chunks and its time of arrival."""
        recognizer, delays_ms = self._recognizer(name), []
        for _, samples in self._said(name)[:: 10 if name == "short-words" else 3]:
            stream, free_s = recognizer.stream(), 0.0
            hiss = np.random.default_rng(0).normal(0, 1e-4, 2 * SAMPLE_RATE).astype(np.float32)
            samples = np.append(samples, hiss)
            for chunk in np.split(samples, range(320, len(samples), 320)):
                began, results = time.process_time(), stream.accept(chunk)
                free_s = max(free_s, stream.time_s) + time.process_time() - began
                delays_ms += [1000 * (free_s - r.end_s) for r in results if r.accepted and r.end_s]
        return [name, len(delays_ms), *np.percentile(delays_ms, [10, 50, 90]).round().astype(int)]


_PHRASES = ["alexa", "computer", "jarvis", "smart mirror", "snowboy", "view glass"]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--every", type=int, default=1, metavar="N", help="take every Nth clip")
    args = parser.parse_args()
    with tempfile.TemporaryDirectory() as work:
        streams = Streams(args.data, Path(work), args.every)
        rows = [
            row("phrases over talk", streams.phrases_over_talk()),
            row("own-voice over talk", streams.own_voice_over_talk()),
            *streams.in_noise(),
            *streams.slow(),
            *streams.woken(),
            row("Wake phrases between sentences", streams.spotted()),
        ]
        print_table(HEADINGS, rows)
        print_table(["Delay, ms", "Commands", "10%", "Median", "90%"], map(streams.delays, SETS))
        print(streams.wakings())


if __name__ == "__main__":
    main()
