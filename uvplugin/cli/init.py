"""Write a starter config.yaml and intents."""

import argparse
import json
import os
from pathlib import Path

import yaml

from uvplugin.errors import InputError
from uvplugin.util.storage import write_whole

_PACKAGE = Path(__file__).parent.parent
# An editable install has no copy, and uses the checkout's.
STARTER = _PACKAGE / "starter" if (_PACKAGE / "starter").is_dir() else _PACKAGE.parent


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("folder", nargs="?", type=Path, default=Path(), metavar="FOLDER")


def run(args: argparse.Namespace) -> int:
    config = args.config or args.folder / "config.yaml"
    intents = args.intents[0] if args.intents else args.folder / "intents"
    for path in (config, intents):
        if os.path.lexists(path):
            cure = "expected a new folder, so that nothing is lost"
            raise InputError(f"{path}: already there; {cure}")
    files = {intents / file.name: file.read_bytes() for file in STARTER.glob("intents/*.yaml")}
    line = yaml.safe_dump({"intents": os.path.relpath(intents, config.parent)}).encode()
    files[config] = (STARTER / "config.yaml").read_bytes().replace(b"intents: intents\n", line)
    for path, data in sorted(files.items()):
        write_whole(path, data)
        print(json.dumps({"file": str(path)}) if args.json else f"wrote {path}")
    return 0
