"""Words results and problems for a person at a terminal."""

import contextlib
import sys

from uvplugin.errors import InputError
from uvplugin.grammar.command import describe_command
from uvplugin.result import Candidate, Result


def report(problem: object) -> None:
    for one in problem.each if isinstance(problem, InputError) else [problem]:
        with contextlib.suppress(OSError):  # a full log must not end the listening
            print(f"uvplugin: {one}", file=sys.stderr, flush=True)


def describe(result: Result) -> str:
    if result.accepted:
        return f"accept {_candidate(result)}"
    if result.decision == "ask":
        offered = result.candidates[: 2 if result.reason == "ambiguous" else 1]
        return f"ask ({result.reason}) {' or '.join(map(_candidate, offered))}"
    return f"reject ({result.reason})"


def _candidate(candidate: Candidate | Result) -> str:
    command = describe_command(candidate.intent or "", candidate.slots)
    return f'{command} ["{candidate.text}", {candidate.confidence:.2f}]'
