"""Show why a clip was accepted or not: a few lines, and a picture."""

import argparse
import dataclasses
import json
from pathlib import Path

from uvplugin.audio import SAMPLE_RATE
from uvplugin.cli.arguments import UsageError, config_of
from uvplugin.diagnostics.explanation import explain
from uvplugin.enrolled.takes import MAX_FILE_S, read_clip
from uvplugin.errors import InputError
from uvplugin.service.setup import recognizer_for
from uvplugin.util.storage import write_whole


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("file", type=Path, metavar="FILE", help=f"of up to {MAX_FILE_S} s")
    parser.add_argument(
        "--output", type=Path, metavar="PICTURE", help="PNG, SVG or PDF; default NAME.explain.png"
    )


def run(args: argparse.Namespace) -> int:
    config = config_of(args)
    output = args.output or Path(f"{args.file.stem}.explain.png")
    if len(samples := read_clip(args.file)) > MAX_FILE_S * SAMPLE_RATE:
        raise InputError(f"{args.file}: too long to explain; expected at most {MAX_FILE_S} s")
    from uvplugin.diagnostics.picture import FORMATS, picture

    if (kind := output.suffix[1:].lower()) not in FORMATS:
        raise UsageError(f"expected an --output that ends in .{', .'.join(FORMATS)}")
    recognizer = recognizer_for(config)
    recognition = recognizer.recognition([samples])
    explanation = explain(recognition, recognizer.engine.bundle.verifier.statistics)
    write_whole(output, picture(samples, recognition.result, explanation, kind))
    if args.json:
        result = dataclasses.replace(recognition.result, file=str(args.file)).to_dict()
        parts = {
            name: [one._asdict() for one in getattr(explanation, name)]
            for name in ("words", "phones", "heard")
        }
        more = {"check": recognition.check, "lines": explanation.lines, "picture": str(output)}
        print(json.dumps(result | more | parts))
    else:
        print(*explanation.lines, f"The picture is {output}", sep="\n")
    return 0
