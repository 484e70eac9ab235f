"""Find the mistakes in the intents, and what will go wrong aloud."""

import argparse
import collections
import json

from uvplugin.cli.arguments import UsageError, config_of
from uvplugin.cli.output import describe
from uvplugin.diagnostics.explanation import CHECKS
from uvplugin.diagnostics.simulate import as_if_said
from uvplugin.grammar.files import intents_files
from uvplugin.recognizer import Recognizer
from uvplugin.service.setup import recognizer_for

N_SHOWN = 12
MAX_SAMPLES = 1000


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--text", action="append", help="only show what this sentence would do")
    parser.add_argument(
        "--samples", type=int, default=1, metavar="N", help="sentences for each intent; default 1"
    )
    parser.add_argument("--all", action="store_true", help=f"not just {N_SHOWN} of each finding")


def run(args: argparse.Namespace) -> int:
    from uvplugin.diagnostics.findings import ASKS, Review

    config = config_of(args)
    if not 0 <= args.samples <= MAX_SAMPLES:
        raise UsageError(f"expected 0 to {MAX_SAMPLES} --samples")
    if args.text:
        return _try(recognizer_for(config), args.text, args.json)
    recognizer = recognizer_for(config, logs_notes=False)  # they come among the findings

    def show(level: str, kind: str, text: str, **data: object) -> None:
        line = {"level": level, "kind": kind, "text": text} | data
        print(json.dumps(line) if args.json else f"{level:<8}{text}")

    files, n_intents = list(map(str, intents_files(config.intents))), len(recognizer.intents)
    show("ok", "files", f"{n_intents} intents in {', '.join(files)}", files=files)
    review = Review(recognizer.engine)
    for intent, text in review.samples(args.samples):
        show("sample", "sample", f'{intent}: "{text}"', intent=intent, sentence=text)
    kinds = collections.defaultdict(list)
    for finding in review.findings():
        kinds[finding.kind].append(finding)
    for kind, findings in kinds.items():
        shown = findings if args.all or args.json or kind == ASKS else findings[:N_SHOWN]
        for finding in shown:
            show(finding.level, kind, finding.text, **finding.data)
        if len(shown) < len(findings):
            show("", kind, f"and {len(findings) - len(shown)} more like that; --all lists them")
    return int(any(one.level == "problem" for found in kinds.values() for one in found))


def _try(recognizer: Recognizer, texts: list[str], as_json: bool) -> int:
    for text in texts:
        recognition = as_if_said(recognizer.engine, text, recognizer.area)
        if as_json:
            print(recognition.result.to_json())
        else:
            why = "" if recognition.result.accepted else f"\n  {CHECKS[recognition.check]}"
            print(f"{text}: {describe(recognition.result)}{why}")
    return 0
