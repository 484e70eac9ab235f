"""Arguments that several commands take."""

import argparse
from pathlib import Path
from typing import Any

import yaml

from uvplugin.yamlnode import Node


class UsageError(Exception):
    pass


def add_slots(parser: argparse.ArgumentParser, help_text: str) -> None:
    parser.add_argument(
        "--slot", type=_slot, action="append", default=[], metavar="NAME=VALUE", help=help_text
    )


def _slot(text: str) -> tuple[str, Any]:
    """The value has the type that it would have unquoted in an intents file."""
    name, _, value = map(str.strip, text.partition("="))
    if not name or not value:
        raise argparse.ArgumentTypeError(f"expected NAME=VALUE, found {text!r}")
    return name, Node(Path(), yaml.ScalarNode("", value)).value()


def add_input(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--input",
        metavar="FILE",
        help="an audio file, or - for WAV or raw 16 kHz mono s16le on standard input",
    )
