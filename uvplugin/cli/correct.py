"""Say what a clip really was, so that the verifier learns; list or undo such corrections."""

import argparse
import dataclasses
import json
from pathlib import Path

from uvplugin.adaptation import corrections
from uvplugin.audio.files import file_blocks
from uvplugin.cli.arguments import UsageError, add_slots, config_of
from uvplugin.cli.output import describe, report
from uvplugin.service.setup import recognizer_for


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("file", nargs="?", type=Path, metavar="FILE", help="a copy of it is kept")
    actions = parser.add_mutually_exclusive_group(required=True)
    actions.add_argument("--was", metavar="INTENT", help="the clip was this command")
    actions.add_argument("--no-command", action="store_true", help="the clip was no command")
    actions.add_argument("--list", action="store_true", help="list the corrections")
    actions.add_argument("--undo", metavar="ID", help="forget one, and delete its clip")
    add_slots(parser, "a slot of that command; default: as they were heard")
    parser.add_argument("--start", type=float, metavar="S", help="where in FILE to look from")
    parser.add_argument("--end", type=float, metavar="S", help="where in FILE to look up to")


def run(args: argparse.Namespace) -> int:
    config = config_of(args)
    is_label = args.was is not None or args.no_command
    if is_label != (args.file is not None) or (args.slot and args.was is None):
        raise UsageError("expected FILE --was INTENT, FILE --no-command, --list or --undo ID")
    if not is_label and (args.start, args.end) != (None, None):
        raise UsageError("--start and --end need a FILE")
    corrections.remove_leftovers(config.intents)
    if args.list:
        for correction in map(corrections.checked, corrections.read_corrections(config.intents)):
            _print(correction, args.json)
    elif args.undo is not None:
        _print(corrections.undo_correction(config.intents, args.undo), args.json, "undone: ")
    else:
        recognizer = recognizer_for(config)
        correction = recognizer.correct(
            args.file, args.was, dict(args.slot) or None, start_s=args.start or 0, end_s=args.end
        )
        _print(correction, args.json)
        now = recognizer.recognition(file_blocks(correction.clip))
        is_heard = not now.is_rejected or now.check in ("area", "asleep")
        is_right = is_heard and correction.label.meanings(now.commands[:1])
        if not is_right if correction.intent else now.result.accepted:
            gives = describe(now.result)
            report(f"the command cannot safely move that far; the clip still gives: {gives}")
    return 0


def _print(correction: corrections.Correction, as_json: bool, lead: str = "") -> None:
    if as_json:
        print(json.dumps(dataclasses.asdict(correction), default=str))
    else:
        why = f"  (left out: {correction.problem})" if correction.problem else ""
        print(f"{lead}{correction.id}  {correction.time[:19]}Z  was {correction.was}{why}")
