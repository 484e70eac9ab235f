"""Defines and reads the arguments that several commands take."""

import argparse
import dataclasses
from pathlib import Path
from typing import Any

import yaml

from uvplugin.config import Config, default_path, load_config
from uvplugin.yaml_schema.node import Node


class UsageError(Exception):
    """The arguments do not fit together. The command exits with 2 and its usage."""


def config_of(args: argparse.Namespace) -> Config:
    """Builds the configuration from ``--config`` and ``--intents``."""
    path = args.config or default_path()
    config = load_config(path) if path else Config()
    if not (intents := args.intents or config.intents):
        raise UsageError("no intents: give --intents PATH, or name them in config.yaml")
    return dataclasses.replace(config, intents=tuple(intents))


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
