"""Readers for speech corpora, each in its publisher's layout."""

import csv
import hashlib
import re
import zlib
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path

# The benchmark's one-word commands. They are never trained or fitted on as isolated words.
RESERVED_WORDS = frozenset({"yes", "no", "up", "down", "left", "right", "on", "off", "stop", "go"})
UNTOLD = "?"  # the text of speech that has no transcript, and of each word in it
NEVER_ALONE = RESERVED_WORDS | {UNTOLD}


@dataclass(frozen=True)
class Recording:
    path: Path
    speaker: str
    text: str


def words_of(text: str) -> list[str]:
    return re.findall(r"[a-z0-9]+(?:'[a-z]+)?", text.lower().replace("\u2019", "'"))


def is_held_out(speaker: str) -> bool:
    """One speaker in eight is kept from the networks, to fit and test the verifier on."""
    return speaker.startswith("held-out") or zlib.crc32(speaker.encode()) % 8 == 0


def librispeech(root: Path) -> Iterator[Recording]:
    for listing in sorted(root.rglob("[0-9]*.trans.txt")):
        for line in listing.read_text().splitlines():
            name, text = line.split(" ", 1)
            for path in sorted(listing.parent.glob(f"{name}.*"))[:1]:
                yield Recording(path, f"libri-{name.split('-')[0]}", text)


def _validated(root: Path) -> list[dict[str, str]]:
    with (root / "validated.tsv").open(encoding="utf-8", newline="") as table:
        return list(csv.DictReader(table, delimiter="\t", quoting=csv.QUOTE_NONE))


def common_voice(root: Path) -> Iterator[Recording]:
    for row in _validated(root):
        if (path := root / "clips" / row["path"]).exists():
            yield Recording(path, f"cv-{row['client_id'][:16]}", row["sentence"])


def common_voice_untranscribed(root: Path) -> Iterator[Recording]:
    """The half of the other clips that the benchmark's chatter is not drawn from."""
    validated = {row["path"] for row in _validated(root)}
    for path in sorted((root / "clips").glob("*.mp3")):
        if path.name not in validated and int(path.stem.split("_")[-1]) // 1000 % 4 < 2:
            yield Recording(path, "cv-untranscribed", UNTOLD)


def speechocean(root: Path) -> Iterator[Recording]:
    for part in ("train", "test"):
        texts, paths = (
            dict(line.split(None, 1) for line in (root / part / name).read_text().splitlines())
            for name in ("text", "wav.scp")
        )
        for name, text in texts.items():
            if (path := root / paths[name]).exists():
                yield Recording(path, f"ocean-{path.parent.name}", text)


def an4(root: Path) -> Iterator[Recording]:
    paths = {path.stem: path for path in (root / "wav").rglob("*.wav")}
    for part in ("train", "test"):
        for line in (root / "etc" / f"an4_{part}.transcription").read_text().splitlines():
            text, name = re.sub("</?s>", "", line).strip().rstrip(")").rsplit("(", 1)
            yield Recording(paths[name], f"an4-{name.split('-')[1]}", text)


def speech_commands(root: Path) -> Iterator[Recording]:
    """Speakers outside the test set, by the hash rule in the corpus's own README."""
    most = 2**27 - 1
    for path in sorted(root.rglob("*_nohash_*.wav")):
        speaker = path.name.split("_nohash_")[0]
        percent = int(hashlib.sha1(speaker.encode()).hexdigest(), 16) % (most + 1) * 100 / most
        if not 10 <= percent < 20 and path.parent.name not in RESERVED_WORDS:
            yield Recording(path, f"commands-{speaker}", path.parent.name)


def precise(root: Path) -> Iterator[Recording]:
    """Mycroft's wake words: real isolated commands, all held out."""
    for folder, text in {
        "amelia/en": "amelia",
        "athena/en": "athena",
        "heychatterbox/en-us": "hey chatterbox",
        "heycomputer/en": "hey computer",
        "heysavant/wake-word": "hey savant",
    }.items():
        for path in sorted((root / folder).rglob("*.wav")):
            if "not" not in path.relative_to(root / folder).as_posix():
                yield Recording(path, f"held-out-{text}", text)


def paired(root: Path) -> Iterator[Recording]:
    """``x.wav`` beside ``x.txt``; a folder is a speaker."""
    for path in sorted(root.rglob("*.wav")):
        if (text := path.with_suffix(".txt")).exists():
            yield Recording(path, path.parent.name, text.read_text())


READERS: dict[str, Callable[[Path], Iterator[Recording]]] = {
    reader.__name__: reader
    for reader in (
        librispeech,
        common_voice,
        common_voice_untranscribed,
        speechocean,
        an4,
        speech_commands,
        precise,
        paired,
    )
}
