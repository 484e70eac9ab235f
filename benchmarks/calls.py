"""Calls for help that the starter intents hear and miss, and false ones in talk and music.

A question counts as a call, as it is sent unless someone says no.
"""

import argparse
import csv
import shutil
import subprocess
import tempfile
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path

import numpy as np

from benchmarks.mixing import chatter
from benchmarks.report import print_table
from uvplugin import Recognizer
from uvplugin.audio import SAMPLE_RATE, Samples
from uvplugin.audio.files import read_audio
from uvplugin.diagnostics.evaluation import read_manifest
from uvplugin.streaming.recognizer import OnlineRecognizer

ROOT = Path(__file__).parent.parent
WORDINGS = Path(__file__).with_suffix(".tsv")  # model-written, and kept out of all tuning
FLITE_VOICES = ("slt", "rms", "awb", "kal16")
QUIET_S = (0, 10)  # after each sentence of talk
MUSIC_SUFFIXES = (".wav", ".mp3", ".flac", ".ogg", ".opus")


def n_calls(recognizer: Recognizer, clips: Iterable[Samples], quiet_s: int = 0) -> int:
    """In one live stream of them all."""
    blocks = (np.pad(clip, (0, quiet_s * SAMPLE_RATE)) for clip in clips)
    return sum(
        recognition.is_call
        for recognition in OnlineRecognizer(lambda: recognizer.state).through(blocks)
    )


def n_with_calls(recognizer: Recognizer, clips: Iterable[Samples]) -> int:
    """Each in a stream of its own."""
    padded = (np.pad(clip, (SAMPLE_RATE // 2, 2 * SAMPLE_RATE)) for clip in clips)
    return sum(n_calls(recognizer, [clip]) > 0 for clip in padded)


def cries(data: Path) -> list[list[Samples]]:
    """Those of "help", and the other clips of that set."""
    clips = read_manifest(data / "cries/manifest.tsv")
    return [[read_audio(c.path) for c in clips if bool(c.intent) == one] for one in (True, False)]


def flite(text: str, voice: str) -> Samples:
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "said.wav")
        subprocess.run(["flite", "-voice", voice, "-t", text, "-o", path], check=True)
        return read_audio(path)


def clip_sets(data: Path) -> Iterator[tuple[str, list[Samples]]]:
    yield from zip(['Real cries of "help"', "Other words and sounds"], cries(data), strict=True)
    if shutil.which("flite"):
        rows = list(csv.DictReader(WORDINGS.read_text().splitlines(), delimiter="\t"))
        for name, is_call in (("Synthetic calls", "yes"), ("Synthetic mentions", "no")):
            texts = [row["text"] for row in rows if row["is_call"] == is_call]
            yield name, [flite(text, voice) for text in texts for voice in FLITE_VOICES]


def rows(recognizer: Recognizer, data: Path, music: Path | None) -> Iterator[list[str]]:
    def stream(clips: Sequence[Samples], quiet_s: int = 0) -> str:
        hours = sum(map(len, clips)) / SAMPLE_RATE / 3600
        return f"{n_calls(recognizer, clips, quiet_s)} in {hours:.1f} h"

    for name, clips in clip_sets(data):
        yield [name, f"{n_with_calls(recognizer, clips)} of {len(clips)}"]
    talk = chatter(data)
    for quiet_s in QUIET_S:
        yield [f"Chatter, with {quiet_s} s of quiet after each sentence", stream(talk, quiet_s)]
    if music:
        paths = sorted(path for path in music.rglob("*") if path.suffix in MUSIC_SUFFIXES)
        yield ["Music", stream(list(map(read_audio, paths)))]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--music", type=Path, metavar="FOLDER")
    args = parser.parse_args()
    print_table(["Sound", "Calls"], rows(Recognizer(ROOT / "intents"), args.data, args.music))


if __name__ == "__main__":
    main()
