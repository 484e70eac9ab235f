"""Renders an evaluation as one HTML page that needs no other file."""

import base64
import collections
import contextlib
import io
import math
from collections.abc import Sequence
from typing import Any

import jinja2
import numpy as np
import soundfile
from matplotlib.figure import Figure

from uvplugin.audio import SAMPLE_RATE
from uvplugin.diagnostics.evaluation import Tally, Trial, trade_off
from uvplugin.diagnostics.explanation import CHECKS
from uvplugin.enrolled.takes import MAX_FILE_S, read_clip
from uvplugin.errors import InputError
from uvplugin.grammar.command import describe_command

N_WORST, N_CONFUSIONS, MAX_MATRIX = 30, 40, 30
NO_COMMAND, NOT_ACCEPTED = "(no command)", "(not accepted)"


def report_page(name: str, trials: Sequence[Trial], tally: Tally, n_unread: int) -> str:
    loader = jinja2.PackageLoader(__package__, ".")
    pages = jinja2.Environment(loader=loader, autoescape=True, undefined=jinja2.StrictUndefined)
    bad = [trial for trial in trials if trial.is_error]
    failed_checks = (CHECKS[trial.check] for trial in bad if trial.outcome == "missed")
    return pages.get_template("report.html").render(
        name=name,
        totals=tally.to_dict(),
        n_unread=n_unread,
        matrix=_matrix(trials),
        confusions=collections.Counter(map(_mixed_up, bad)).most_common(N_CONFUSIONS),
        curve=_curve(trials, tally),
        checks=collections.Counter(failed_checks).most_common(),
        worst=list(map(_shown, _worst(bad))),
        n_bad=len(bad),
    )


def _matrix(trials: Sequence[Trial]) -> dict[str, Any] | None:
    """Returns the confusion matrix of the intents, if there are few enough to read."""
    counts = collections.Counter(
        (trial.clip.intent or NO_COMMAND, trial.result.intent or NOT_ACCEPTED) for trial in trials
    )
    names = sorted({name for pair in counts for name in pair} - {NO_COMMAND, NOT_ACCEPTED})
    rows = [row for row in [*names, NO_COMMAND] if any(said == row for said, _ in counts)]
    if not 1 < len(rows) <= MAX_MATRIX:
        return None
    columns = [*names, NOT_ACCEPTED]
    table = {}
    for said in rows:
        right = NOT_ACCEPTED if said == NO_COMMAND else said
        table[said] = [(counts[said, got], got == right) for got in columns]
    return {"columns": columns, "rows": table}


def _mixed_up(trial: Trial) -> tuple[str, str, str]:
    """What was said and what came first, without the slots that agree."""
    clip, outcome = trial.clip, trial.outcome.replace("_", " ")
    intent = clip.intent or NO_COMMAND
    if not trial.result.candidates:
        return intent, "(nothing)", outcome
    got = trial.result.candidates[0]
    said, heard = (
        {name: value for name, value in slots.items() if (name, value) not in others.items()}
        for slots, others in ((clip.slots, got.slots), (got.slots, clip.slots))
    )
    return describe_command(intent, said), describe_command(got.intent, heard), outcome


def _curve(trials: Sequence[Trial], tally: Tally) -> str | None:
    totals = tally.to_dict()
    if not totals["commands"]:
        return None
    log_odds = np.array([t.result.measures.get("log_odds", -math.inf) for t in trials])
    is_right = np.array([trial.is_first_right for trial in trials])
    is_command = np.array([bool(trial.clip.intent) for trial in trials])
    missed, false = trade_off(log_odds, is_right, is_command)
    if totals["others"]:
        label, now = "Other clips accepted, %", totals["false_accepts"] / totals["others"]
    else:
        label, now = "Commands accepted wrongly, %", totals["wrong"] / totals["commands"]
        false = trade_off(log_odds, is_right, is_right)[1] * (~is_right).mean()
    figure = Figure((6.4, 3.8), layout="constrained")
    axis = figure.subplots()
    axis.plot(100 * false, 100 * missed, color="#0072b2", label="At any threshold")
    not_right = 100 * (1 - totals["right"] / totals["commands"])
    axis.plot(100 * now, not_right, "o", color="#d55e00", label="As it is set", clip_on=False)
    axis.set(xlabel=label, ylabel="Commands not right, %")
    axis.set_ylim(0, min(max(3 * not_right, 10), 100))
    axis.set_xlim(0, min(max(400 * now, 10), 100))
    axis.legend()
    axis.grid(alpha=0.3)
    figure.savefig(file := io.BytesIO(), format="svg")
    return _inline("image/svg+xml", file)


def _worst(bad: Sequence[Trial]) -> list[Trial]:
    """Picks the most confident wrong accepts, then the least confident misses."""
    ranked = sorted(bad, key=lambda trial: -trial.result.confidence)
    acted = [trial for trial in ranked if trial.result.accepted]
    missed = [trial for trial in reversed(ranked) if not trial.result.accepted]
    return [*acted[: max(N_WORST * 2 // 3, N_WORST - len(missed))], *missed][:N_WORST]


def _shown(trial: Trial) -> dict[str, Any]:
    sound = None
    with contextlib.suppress(InputError):  # it has gone since
        samples = read_clip(trial.clip.path)[: MAX_FILE_S * SAMPLE_RATE]
        soundfile.write(file := io.BytesIO(), samples.clip(-1, 1), SAMPLE_RATE, format="MP3")
        sound = _inline("audio/mpeg", file)
    return {
        "file": trial.clip.path.name,
        "outcome": trial.outcome.replace("_", " "),
        "said": describe_command(trial.clip.intent or NO_COMMAND, trial.clip.slots),
        "heard": next(iter(trial.result.candidates), None),
        "why": CHECKS[trial.check],
        "sound": sound,
    }


def _inline(media_type: str, file: io.BytesIO) -> str:
    return f"data:{media_type};base64,{base64.b64encode(file.getvalue()).decode()}"
