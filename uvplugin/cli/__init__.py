"""Parses the arguments of the ``uvplugin`` command, and runs the subcommand."""

import argparse
import importlib
import logging
import os
import sys
from collections.abc import Sequence
from pathlib import Path

from uvplugin.cli.arguments import UsageError
from uvplugin.cli.output import report
from uvplugin.errors import InputError

_NAMES = "init recognize listen serve studio check explain doctor enroll correct evaluate"
COMMANDS = {name: importlib.import_module(f"{__name__}.{name}") for name in _NAMES.split()}
INTERRUPTED = 130


def main(argv: Sequence[str] | None = None) -> int:
    """Returns 0 when done, 1 for a problem in the user's files; exits with 2 for wrong usage."""
    parser = _parser()
    args, rest = parser.parse_known_args(argv)
    if rest:  # argparse cannot mix options with positionals below a subcommand
        args = args.parser.parse_intermixed_args((sys.argv[1:] if argv is None else argv)[1:])
    logging.basicConfig(format="uvplugin: %(message)s")
    try:
        return args.run(args)
    except UsageError as error:
        return args.parser.error(str(error))
    except InputError as error:
        report(error)
        return 1
    except KeyboardInterrupt:
        return INTERRUPTED
    except BrokenPipeError:  # the reader has seen enough, as `head` does
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 0


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        "uvplugin", description="Offline voice commands that are verified before they act."
    )
    commands = parser.add_subparsers(metavar="COMMAND", required=True)
    for name, module in COMMANDS.items():
        command = commands.add_parser(name, help=module.__doc__, description=module.__doc__)
        command.set_defaults(run=module.run, parser=command)
        module.add_arguments(command)
        command.add_argument(
            "--config", type=Path, metavar="FILE", help="default: config.yaml, if it is here"
        )
        command.add_argument(
            "--intents",
            type=Path,
            metavar="PATH",
            action="append",
            help="a YAML file, or a folder read recursively; may be repeated",
        )
        command.add_argument("--json", action="store_true", help="one JSON object a line")
    return parser
