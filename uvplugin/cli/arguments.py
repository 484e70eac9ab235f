"""Arguments that several commands take."""

import argparse
from pathlib import Path
from typing import Any

import yaml

from uvplugin.yamlfile import Node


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
