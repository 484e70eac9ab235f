"""Listen to the microphone or a stream, and send on the accepted commands only."""

import argparse
import dataclasses
import sys
from collections.abc import Iterator
from pathlib import Path

from uvplugin.audio import Samples
from uvplugin.audio.files import file_blocks, pipe_blocks
from uvplugin.audio.microphone import microphone_blocks
from uvplugin.cli.output import describe, report
from uvplugin.config import Config
from uvplugin.hosts.delivery import Outbox
from uvplugin.hosts.ovos import OvosBus
from uvplugin.recognizer import Recognizer


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--input",
        metavar="FILE",
        help="an audio file, or - for WAV or raw 16 kHz mono s16le on standard input",
    )


def run(args: argparse.Namespace, config: Config) -> int:
    recognizer = Recognizer(config.intents, config.model)
    outboxes = [Outbox(config.ovos_url, OvosBus(config.ovos_url).send)] if config.ovos_url else []
    try:
        for result in recognizer.listen(_blocks(args.input, config.microphone)):
            if result.intent is not None:
                result = dataclasses.replace(result, file=args.input)
                for outbox in outboxes:
                    outbox.post(result, urgent=result.intent in recognizer.urgent_intents)
                print(result.to_json() if args.json else describe(result), flush=True)
            elif result.decision == "ask":
                report(f"not sent: {describe(result)}")
    finally:
        n_lost = sum(outbox.close() for outbox in outboxes)
    if n_lost:
        report(f"{n_lost} of the accepted commands could not be delivered")
    return 1 if n_lost else 0


def _blocks(source: str | None, microphone: str | None) -> Iterator[Samples]:
    if source is None:
        yield from microphone_blocks(microphone)
    elif source == "-":
        with open(sys.stdin.fileno(), "rb", closefd=False) as pipe:
            yield from pipe_blocks(pipe)
    else:
        yield from file_blocks(Path(source))
