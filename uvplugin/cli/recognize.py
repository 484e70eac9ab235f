"""Print one result for each audio file, rejections included."""

import argparse

from uvplugin.cli.output import describe, report
from uvplugin.config import Config
from uvplugin.errors import InputError
from uvplugin.hosts.setup import recognizer_for


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("files", nargs="+", metavar="FILE", help="WAV, FLAC, Ogg or MP3")


def run(args: argparse.Namespace, config: Config) -> int:
    recognizer = recognizer_for(config)
    status = 0
    for file in args.files:
        try:
            result = recognizer.recognize(file)
        except InputError as error:
            report(error)
            status = 1
        else:
            print(result.to_json() if args.json else f"{file}: {describe(result)}", flush=True)
    return status
