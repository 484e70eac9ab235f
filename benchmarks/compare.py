"""Run uvplugin and PocketSphinx side by side on a manifest, each on one thread."""

import argparse
import itertools
import sys
import time
from collections.abc import Callable
from pathlib import Path

import numpy as np

from benchmarks.mixing import mixed
from benchmarks.sphinx import Meaning, Sphinx
from uvplugin import InputError, Recognizer
from uvplugin.audio import SAMPLE_RATE, Samples
from uvplugin.audio.files import read_audio
from uvplugin.diagnostics.evaluation import Clip, Tally, read_manifest

COLUMNS = ("commands", "right", "wrong", "missed", "others", "false_accepts")
HEADINGS = ("engine", "noise", *(name.replace("_", " ") for name in COLUMNS), "audio s", "CPU s")
WIDTHS = (len("PocketSphinx"), *map(len, HEADINGS[1:]))

Engine = Callable[[Samples], Meaning]


def run(
    engines: dict[str, Engine],
    clips: list[Clip],
    noise: Samples | None,
    snr_db: float,
) -> None:
    rng = np.random.default_rng(0)
    tallies = {name: Tally() for name in engines}
    cpu_s, audio_s = dict.fromkeys(engines, 0.0), 0.0
    for clip in clips:
        samples = read_audio(clip.path)
        if noise is not None:
            samples = mixed(samples, noise, snr_db, rng)
        audio_s += len(samples) / SAMPLE_RATE
        for name, engine in engines.items():
            began = time.process_time()
            meaning = engine(samples)
            cpu_s[name] += time.process_time() - began
            tallies[name].add(clip, clip.outcome(*meaning), len(samples) / SAMPLE_RATE)
    for name, tally in tallies.items():
        counts = [tally.to_dict()[column] for column in COLUMNS]
        condition = "clean" if noise is None else f"{snr_db:g} dB"
        print_row(name, condition, *counts, f"{audio_s:.0f}", f"{cpu_s[name]:.1f}")


def print_row(*cells: object) -> None:
    print(
        "|",
        " | ".join(f"{cell!s:>{width}}" for cell, width in zip(cells, WIDTHS, strict=True)),
        "|",
        flush=True,
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("manifest", type=Path)
    parser.add_argument(
        "--intents", type=Path, action="append", help="default: intents.yaml beside the manifest"
    )
    parser.add_argument("--noise", type=Path, help="an audio file to mix in")
    parser.add_argument("--snr", type=float, nargs="+", default=[12], help="in dB; default 12")
    parser.add_argument("--every", type=int, default=1, metavar="N", help="take every Nth clip")
    parser.add_argument(
        "--bestpath",
        action="store_true",
        help="PocketSphinx's lattice pass, which can take minutes on one clip",
    )
    args = parser.parse_args()
    intents = args.intents or [args.manifest.parent / "intents.yaml"]
    try:
        clips = list(itertools.islice(read_manifest(args.manifest), 0, None, args.every))
        noise = read_audio(args.noise) if args.noise else None
        recognizer = Recognizer(intents)

        def ours(samples: Samples) -> Meaning:
            result = recognizer.recognize(samples)
            return result.intent, result.slots

        engines: dict[str, Engine] = {
            "uvplugin": ours,
            "PocketSphinx": Sphinx(intents, args.bestpath),
        }
        print_row(*HEADINGS)
        print_row(*("-" * width for width in WIDTHS))
        for snr_db in args.snr if args.noise else [0]:
            run(engines, clips, noise, snr_db)
    except InputError as error:
        sys.exit(str(error))


if __name__ == "__main__":
    main()
