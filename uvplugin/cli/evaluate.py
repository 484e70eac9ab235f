"""Count right, wrong, missed and falsely accepted clips in a manifest."""

import argparse
import json
from collections.abc import Iterator
from pathlib import Path

from uvplugin.audio import SAMPLE_RATE, Samples
from uvplugin.audio.files import file_blocks
from uvplugin.cli.output import describe, report
from uvplugin.config import Config
from uvplugin.errors import InputError
from uvplugin.evaluation import Tally, read_manifest
from uvplugin.hosts.setup import recognizer_for


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("manifest", type=Path, metavar="MANIFEST", help="see docs/commands.md")


def run(args: argparse.Namespace, config: Config) -> int:
    recognizer = recognizer_for(config)
    clips = read_manifest(args.manifest)
    if unknown := {clip.intent for clip in clips if clip.intent} - recognizer.intents:
        names = ", ".join(sorted(unknown))
        raise InputError(f"{args.manifest}: the intents lack {names}; name its own with --intents")
    tally, n_unread = Tally(), 0
    for clip in clips:
        lengths: list[int] = []
        try:
            result = recognizer.recognize_blocks(_measured(file_blocks(clip.path), lengths))
        except InputError as error:
            report(error)
            n_unread += 1
            continue
        outcome = clip.outcome(result.intent, result.slots)
        tally.add(clip, outcome, sum(lengths) / SAMPLE_RATE)
        if outcome not in ("right", "ignored") and not args.json:
            print(f"{outcome.replace('_', ' ')}: {clip.path}: {describe(result)}", flush=True)
    print(json.dumps(tally.to_dict() | {"unreadable": n_unread}) if args.json else tally)
    return 1 if n_unread else 0


def _measured(blocks: Iterator[Samples], lengths: list[int]) -> Iterator[Samples]:
    for block in blocks:
        lengths.append(len(block))
        yield block
