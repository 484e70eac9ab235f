"""Record or import takes of an own-voice command; list or remove them."""

import argparse
import json
from collections.abc import Iterable, Iterator
from pathlib import Path

from uvplugin.adaptation.corrections import remove_leftovers
from uvplugin.cli.arguments import UsageError, add_slots, config_of
from uvplugin.cli.output import report
from uvplugin.cli.prompts import prompted_takes
from uvplugin.config import Config
from uvplugin.diagnostics.takes import ADVISED_TAKES, about_take, after_takes, before_takes
from uvplugin.enrolled import hmm
from uvplugin.enrolled.files import Phrase
from uvplugin.enrolled.takes import PAUSE_S, Take, TakeReader
from uvplugin.errors import InputError
from uvplugin.grammar.command import describe_command
from uvplugin.grammar.loader import load_intents
from uvplugin.grammar.recordings import MAX_TAKES, left_out, without_unusable_takes
from uvplugin.model_bundle import ModelBundle
from uvplugin.service.setup import assist_for

ALL = object()


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("name", nargs="?", metavar="INTENT")
    parser.add_argument("files", nargs="*", type=Path, metavar="FILE", help="default: record")
    add_slots(parser, "a slot that the phrase fills; may be repeated")
    parser.add_argument("--text", help="the phrase, written; each text is a phrase of its own")
    parser.add_argument("--in-list", metavar="LIST", help="enrol INTENT as a value of this list")
    parser.add_argument("--takes", type=int, metavar="N", help="to record; default 3, then 1 more")
    pause = f"ends a take; default {PAUSE_S} s"
    parser.add_argument("--pause", type=float, default=PAUSE_S, metavar="S", help=pause)
    actions = parser.add_mutually_exclusive_group()
    actions.add_argument("--list", action="store_true", help="list the recorded phrases")
    actions.add_argument(
        "--remove", type=int, nargs="?", const=ALL, metavar="TAKE", help="one take, or the phrase"
    )


def run(args: argparse.Namespace) -> int:
    config = config_of(args)
    remove_leftovers(config.intents)
    if args.list:
        return _list(config, args.json)
    if not (args.name or "").strip() or (args.files and args.remove is not None):
        raise UsageError("expected INTENT [FILE...], INTENT --remove [TAKE], or --list")
    if args.in_list is not None and (args.slot or args.text or not args.in_list.strip()):
        raise UsageError("--in-list takes a list's name, and neither --slot nor --text")
    if not (0 < args.pause <= 5 and (args.takes is None or 1 <= args.takes <= MAX_TAKES)):
        raise UsageError(f"expected a --pause of up to 5 s, and 1 to {MAX_TAKES} --takes")
    text = (args.text or "").strip() or None
    phrase = Phrase(config.intents[0], args.name.strip(), dict(args.slot), args.in_list, text)
    if args.remove is not None:
        if kept := phrase.remove(None if args.remove is ALL else args.remove):
            report(f"{phrase.yaml_file} had been edited, so it is kept as {kept}")
        return _summary(phrase, [], args.json)
    with hmm.preparing():
        return _enrol(phrase, args, config)


def _enrol(phrase: Phrase, args: argparse.Namespace, config: Config) -> int:
    for doubt in before_takes(phrase, config.intents, assist := assist_for(config)):
        report(doubt)
    bundle = ModelBundle(config.model)
    reader = bundle.reader
    if args.files:
        n_wanted, takes = len(args.files), _imported(args.files, reader)
    else:
        n_wanted = args.takes or max(1, ADVISED_TAKES - len(phrase.takes))
        text = phrase.text or phrase.name
        takes = prompted_takes(text, n_wanted, args.pause, config.microphone, reader)
    added, warnings = [], []

    def warn(messages: Iterable[str]) -> None:
        for message in messages:
            warnings.append(message)
            report(message)

    for take in takes:
        added.append((path := phrase.add(take.samples), take))
        warn(about_take(path, take))
    if added:
        warn(after_takes(phrase, dict(added), config.intents, assist, bundle))
        _summary(phrase, warnings, args.json)
    return 0 if len(added) == n_wanted else 1


def _imported(files: list[Path], reader: TakeReader) -> Iterator[Take]:
    for file in files:
        try:
            yield reader.read(file)
        except InputError as error:
            report(f"{error}; not kept")


def _summary(phrase: Phrase, warnings: list[str], as_json: bool) -> int:
    takes = list(map(str, phrase.takes))
    if as_json:
        file = str(phrase.yaml_file) if takes else None
        print(json.dumps({"name": phrase.name, "file": file, "takes": takes, "warnings": warnings}))
    elif takes:
        print(f"{phrase.name}: {_count(len(takes))} in {phrase.folder}")
    else:
        print(f"{phrase.name}: removed")
    return 0


def _list(config: Config, as_json: bool) -> int:
    assist, bundle = assist_for(config), ModelBundle(config.model)
    intent_set, notes = without_unusable_takes(
        lambda without: load_intents(config.intents, True, assist, without_takes=without)
    )
    for note in notes:
        report(note)
    for meaning, recording in intent_set.recorded_meanings():
        try:
            bundle.words.check(recording)
        except InputError as error:  # it is still listed, as it can be removed
            for one in error.each:
                report(left_out(one))
        takes, place = list(map(str, recording.takes)), recording.source.place
        if as_json:
            print(json.dumps(meaning | {"text": recording.text, "file": place, "takes": takes}))
        else:
            name = describe_command(meaning.get("intent") or "value", meaning["slots"])
            print(f"{name} {recording.text!r}: {_count(len(takes))} ({place})", *takes, sep="\n  ")
    return 0


def _count(n_takes: int) -> str:
    return f"{n_takes} take{'s' * (n_takes != 1)}"
