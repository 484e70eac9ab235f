"""Listen to the microphone or a stream, and send on the accepted commands only."""

import argparse
import contextlib
import os
import sys

from uvplugin.cli.arguments import add_input, config_of
from uvplugin.cli.output import report


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_input(parser)


def run(args: argparse.Namespace) -> int:
    from uvplugin.cli.running import running
    from uvplugin.service import sources
    from uvplugin.service.listen_loop import ListenLoop

    config = config_of(args)
    with running(
        config, "microphone" if sources.is_live(args.input) else "recording", args.json
    ) as run:
        service = run.service
        # With no host, whoever reads standard output is taken to read standard error as well.
        is_read = sys.stderr.isatty() or not (
            service.dispatch.recipients or config.say or "JOURNAL_STREAM" in os.environ
        )
        loop = ListenLoop(service, report, is_read, args.input)
        # Only a process that stays can tell the contacts that its microphone is missing.
        waits = any(one.is_contact for one in service.dispatch.recipients)
        blocks = sources.blocks(
            args.input, config.microphone, service.health, loop.max_delay_s, waits
        )
        with contextlib.closing(blocks):
            loop.listen(blocks)
    return run.status
