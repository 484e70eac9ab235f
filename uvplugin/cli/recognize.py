"""Print one result for each audio file, rejections included."""

import argparse
import dataclasses
from pathlib import Path

from uvplugin.cli.arguments import config_of
from uvplugin.cli.batch import recognizing
from uvplugin.cli.output import describe, report
from uvplugin.errors import InputError
from uvplugin.service.setup import recognizer_for


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("files", nargs="+", metavar="FILE", help="WAV, FLAC, Ogg or MP3")


def run(args: argparse.Namespace) -> int:
    config = config_of(args)
    status = 0
    with recognizing(recognizer_for(config), list(map(Path, args.files))) as outcomes:
        for file, outcome in zip(args.files, outcomes, strict=True):
            if isinstance(outcome, InputError):
                report(outcome)
                status = 1
            else:
                result = dataclasses.replace(outcome.result, file=file)
                print(result.to_json() if args.json else f"{file}: {describe(result)}", flush=True)
    return status
