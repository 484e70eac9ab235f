"""Tables in Markdown, plots in SVG, and the error counts that the experiments share."""

from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any

import matplotlib
import numpy as np
from matplotlib.figure import Figure
from numpy.typing import NDArray

from uvplugin.verify.ncm import Vector

FIGURES = Path("docs/figures")

Flags = NDArray[np.bool_]


def print_table(headings: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    print(f"\n| {' | '.join(headings)} |\n|{' --- |' * len(headings)}")
    for row in rows:
        print(f"| {' | '.join(map(str, row))} |", flush=True)


def panels(count: int) -> tuple[Figure, Any]:
    figure = Figure((4 * count, 3.4), layout="constrained")
    axes = figure.subplots(1, count, squeeze=False)[0]
    for axis in axes:
        axis.grid(alpha=0.3)
    return figure, axes


def save(figure: Figure, path: Path) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    with matplotlib.rc_context({"svg.fonttype": "none", "svg.hashsalt": "0"}):
        figure.savefig(path, metadata={"Date": None})


def trade_off(scores: Vector, is_right: Flags, is_command: Flags) -> tuple[Vector, Vector]:
    """The shares of commands missed and of other clips accepted, as the threshold falls.

    A command that is taken for another is a miss at every threshold.
    """
    order = np.argsort(-scores, kind="stable")
    is_last = np.append(scores[order][1:] != scores[order][:-1], True)
    hits, false = (np.append(0, np.cumsum(f[order])[is_last]) for f in (is_right, ~is_command))
    return 1 - hits / is_command.sum(), false / (~is_command).sum()
