"""Say what a clip really was, so that the verifier learns; list or undo such corrections."""

import argparse
import dataclasses
import json
from pathlib import Path

from uvplugin.cli.arguments import UsageError, add_slots, config_of
from uvplugin.cli.output import describe, report
from uvplugin.corrections import Correction, read_corrections, undo_correction
from uvplugin.hosts.setup import recognizer_for


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("file", nargs="?", type=Path, metavar="FILE", help="a copy of it is kept")
    actions = parser.add_mutually_exclusive_group(required=True)
    actions.add_argument("--was", metavar="INTENT", help="the clip was this command")
    actions.add_argument("--no-command", action="store_true", help="the clip was no command")
    actions.add_argument("--list", action="store_true", help="list the corrections")
    actions.add_argument("--undo", metavar="ID", help="forget one, and delete its clip")
    add_slots(parser, "a slot of that command; default: as they were heard")


def run(args: argparse.Namespace) -> int:
    config = config_of(args)
    is_label = args.was is not None or args.no_command
    if is_label != (args.file is not None) or (args.slot and args.was is None):
        raise UsageError("expected FILE --was INTENT, FILE --no-command, --list or --undo ID")
    if args.list:
        for correction in read_corrections(config.intents):
            _print(correction, args.json)
    elif args.undo is not None:
        _print(undo_correction(config.intents, args.undo), args.json, "undone: ")
    else:
        recognizer = recognizer_for(config)
        correction = recognizer.correct(args.file, args.was, dict(args.slot) or None)
        _print(correction, args.json)
        now = recognizer.recognize(correction.clip)
        heard = now.candidates[0] if now.decision != "reject" else None
        is_right = heard and (heard.intent, heard.slots) == (correction.intent, correction.slots)
        if not is_right if correction.intent else now.accepted:
            report(
                f"the command cannot safely move that far; the clip still gives: {describe(now)}"
            )
    return 0


def _print(correction: Correction, as_json: bool, lead: str = "") -> None:
    if as_json:
        print(json.dumps(dataclasses.asdict(correction), default=str))
    else:
        print(f"{lead}{correction.id}  {correction.time[:19]}Z  was {correction.was}")
