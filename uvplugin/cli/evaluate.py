"""Count right, wrong, missed and falsely accepted clips in a manifest."""

import argparse
import contextlib
import json
import sys
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import Any

from uvplugin.cli.arguments import UsageError, config_of
from uvplugin.cli.batch import recognizing
from uvplugin.cli.output import describe, report
from uvplugin.diagnostics.evaluation import Clip, Tally, Trial, read_manifest
from uvplugin.errors import InputError
from uvplugin.service.setup import recognizer_for
from uvplugin.util.storage import write_whole

DELAY_S = 1.0  # before the progress bar shows


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("manifest", type=Path, metavar="MANIFEST", help="see docs/commands.md")
    parser.add_argument(
        "--report",
        type=Path,
        nargs="?",
        const=Path("report.html"),
        metavar="PAGE",
        help="write an HTML page, with the worst clips in it; default report.html",
    )


def run(args: argparse.Namespace) -> int:
    config = config_of(args)
    if args.report and args.report.suffix.lower() not in {".html", ".htm"}:
        raise UsageError("expected a --report that ends in .html")
    recognizer = recognizer_for(config)
    clips = read_manifest(args.manifest)
    if unknown := {clip.intent for clip in clips if clip.intent} - recognizer.intents:
        names = ", ".join(sorted(unknown))
        raise InputError(f"{args.manifest}: the intents lack {names}; name its own with --intents")
    tally, trials = Tally(), []
    progress, aside = _progress(clips)
    with recognizing(recognizer, [clip.path for clip in clips]) as outcomes:
        for clip, outcome in zip(progress, outcomes, strict=True):
            if isinstance(outcome, InputError):
                with aside():
                    report(outcome)
                continue
            trials.append(trial := Trial(clip, outcome.result, outcome.check))
            tally.add(clip, trial.outcome, outcome.duration_s)
            if trial.is_error and not args.json:
                with aside():
                    kind = trial.outcome.replace("_", " ")
                    print(f"{kind}: {clip.path}: {describe(trial.result)}", flush=True)
    n_unread = len(clips) - len(trials)
    print(json.dumps(tally.to_dict() | {"unreadable": n_unread}) if args.json else tally)
    if args.report:
        from uvplugin.diagnostics.report import report_page

        write_whole(args.report, report_page(str(args.manifest), trials, tally, n_unread).encode())
        report(f"the report is {args.report}")
    return 1 if n_unread else 0


def _progress(clips: list[Clip]) -> tuple[Iterable[Clip], Callable[[], Any]]:
    """Returns the clips, with a progress bar on a terminal, and a context for printing past it."""
    if not sys.stderr.isatty():
        return clips, contextlib.nullcontext
    from tqdm import tqdm

    return tqdm(clips, unit="clip", delay=DELAY_S, leave=False), tqdm.external_write_mode
