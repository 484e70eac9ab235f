"""Listen to the microphone or a stream, and send on the accepted commands only."""

import argparse
import contextlib
import os
import sys
from collections.abc import Generator
from pathlib import Path

from uvplugin.audio import Samples
from uvplugin.audio.files import file_blocks, pipe_blocks
from uvplugin.cli.output import report, show
from uvplugin.config import Config


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--input",
        metavar="FILE",
        help="an audio file, or - for WAV or raw 16 kHz mono s16le on standard input",
    )


def run(args: argparse.Namespace, config: Config) -> int:
    from uvplugin.cli.running import running
    from uvplugin.hosts.room import Room
    from uvplugin.live.sources import lasting_microphone, never_blocking

    is_live = args.input in (None, "-") or not Path(args.input).is_file()
    with running(config, lambda result: show(result, args.json), hears_hosts=is_live) as run:
        service = run.service
        blocks: Generator[Samples | None]
        if args.input is None:
            blocks = lasting_microphone(config.microphone, service.health)
        else:
            blocks = never_blocking(_blocks(args.input)) if is_live else _blocks(args.input)
        # With no host, whoever reads standard output is taken to read standard error as well.
        is_read = sys.stderr.isatty() or not (
            service.hosts or config.say or "JOURNAL_STREAM" in os.environ
        )
        with contextlib.closing(blocks):
            Room(service, report, is_read, args.input).listen(blocks)
    return run.status


def _blocks(source: str) -> Generator[Samples]:
    if source == "-":
        with open(sys.stdin.fileno(), "rb", closefd=False) as pipe:
            yield from pipe_blocks(pipe)
    else:
        yield from file_blocks(Path(source))
