"""The inputs that the parts share, and the targets that they report on."""

import functools
import math
import random
import shutil
import socket
import statistics
import timeit
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np
import soundfile

from benchmarks.house import write_house
from benchmarks.speed.vocabularies import with_names
from benchmarks.takes import TakeSet
from uvplugin.audio import SAMPLE_RATE, Samples
from uvplugin.audio.files import read_audio
from uvplugin.diagnostics.evaluation import read_manifest

ROOT = Path(__file__).parent.parent.parent
STARTER = ROOT / "intents"
EXAMPLE = ROOT / "examples" / "kitchen-lights.flac"
BLOCK_SAMPLES = 1280  # 80 ms


@dataclass
class Bench:
    data: Path
    folder: Path
    absent: socket.socket  # ours, and not listening: where the hosts are said to be
    scale: float
    seed: int
    targets: list[list[str]] = field(default_factory=list)

    def scaled(self, count: int) -> int:
        return math.ceil(count * self.scale)

    def intents(self, name: str) -> Path:
        return self.data / name / "intents.yaml"

    def files(self, name: str, count: int) -> list[Path]:
        files = [clip.path for clip in read_manifest(self.data / name / "manifest.tsv")]
        return random.Random(self.seed).sample(files, min(self.scaled(count), len(files)))

    def clips(self, name: str, count: int) -> list[Samples]:
        return list(map(read_audio, self.files(name, count)))

    def talk(self, seconds: int) -> Samples:
        """Chatter, one sentence after another."""
        samples = np.concatenate(self.clips("chatter", seconds // 4))
        return np.resize(samples, self.scaled(seconds * SAMPLE_RATE))

    def wav(self, name: str, samples: Samples) -> Path:
        soundfile.write(path := self.folder / f"{name}.wav", samples, SAMPLE_RATE)
        return path

    def names(self, count: int) -> Path:
        if not (path := self.folder / f"names-{count}.yaml").exists():
            path.write_text(with_names(self.scaled(count), self.seed))
        return path

    @functools.cached_property
    def takes(self) -> TakeSet:
        return TakeSet(self.data / "own-voice")

    @property
    def speaker(self) -> str:
        return random.Random(self.seed).choice(self.takes.speakers)

    def recorded(self, n_words: int) -> Path:
        """Intents of five takes each."""
        path, words = self.folder / f"words-{n_words}.yaml", self.takes.words
        return self.takes.write_intents(path, self.speaker, words[: self.scaled(n_words)][:19])

    @functools.cached_property
    def house(self) -> Path:
        (intents := self.folder / "intents").mkdir()
        shutil.copy(STARTER / "help.yaml", intents)
        return write_house(self.folder, self.absent, intents)

    def empty_cache(self) -> None:
        shutil.rmtree(self.folder / "cache", ignore_errors=True)

    def median_s(self, job: Callable[[], object], n_runs: int = 3) -> float:
        return statistics.median(timeit.repeat(job, "gc.enable()", number=1, repeat=n_runs))

    def at_most(self, measure: str, limit: float, found: float, unit: str = "") -> None:
        self._note(measure, f"at most {limit:g}{unit}", found, unit, found <= limit)

    def at_least(self, measure: str, limit: float, found: float, unit: str = "") -> None:
        self._note(measure, f"at least {limit:g}{unit}", found, unit, found >= limit)

    def _note(self, measure: str, target: str, found: float, unit: str, is_met: bool) -> None:
        self.targets.append([measure, target, f"{found:.3g}{unit}", "yes" if is_met else "no"])


def blocks(samples: Samples) -> Sequence[Samples]:
    return np.split(samples, range(BLOCK_SAMPLES, len(samples), BLOCK_SAMPLES))


def duration(seconds: float) -> str:
    return f"{1000 * seconds:.3g} ms" if seconds < 0.1 else f"{seconds:.3g} s"
