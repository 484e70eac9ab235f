"""The own-voice set: speakers who say each word many times, in files named SPEAKER-WORD-TAKE."""

from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

import yaml

from uvplugin.diagnostics.evaluation import read_manifest

LAST_ENROLLED = 5
_PAIRS = [
    ("Yuyin", "Yuyan"),
    ("Zhongguo", "Zonggong"),
    ("Beijing1", "Beijing4"),
    ("Shanghai", "Shanghang"),
    ("Fudan", "Fandian"),
    ("Speech", "Speaker"),
]
TWINS = {word for pair in _PAIRS for word in pair}


class Said(NamedTuple):
    speaker: str
    word: str
    take: int
    path: Path


class TakeSet:
    def __init__(self, folder: Path, every: int = 1) -> None:
        """With every Nth speaker."""
        clips = [
            Said(c.path.stem.split("-")[0], c.intent, int(c.path.stem.split("-")[-1]), c.path)
            for c in read_manifest(folder.resolve() / "manifest.tsv")
            if c.intent
        ]
        self.speakers = sorted({clip.speaker for clip in clips})[::every]
        self.clips = [clip for clip in clips if clip.speaker in self.speakers]
        self.words = list(dict.fromkeys(clip.word for clip in clips))

    def vocabularies(self) -> Iterator[tuple[str, list[str]]]:
        """For each speaker, every second word; then the other half, so that each word is both."""
        return ((speaker, self.words[half::2]) for speaker in self.speakers for half in (0, 1))

    def takes(self, speaker: str, word: str, n_takes: int = LAST_ENROLLED) -> list[Path]:
        return [c.path for c in self.clips if c[:2] == (speaker, word) and c.take <= n_takes]

    def tests(self, speaker: str) -> list[Said]:
        return [c for c in self.clips if c.speaker == speaker and c.take > LAST_ENROLLED]

    def write_intents(
        self, path: Path, speaker: str, words: Sequence[str], n_takes: int = LAST_ENROLLED
    ) -> Path:
        intents = {
            word: {"data": [{"recordings": list(map(str, self.takes(speaker, word, n_takes)))}]}
            for word in words
        }
        path.write_text(yaml.safe_dump({"intents": intents}))
        return path
