"""Kim, Kim, Na and Choi's experiment: how much context does normalising a phone's score need?"""

import argparse
import collections
from collections.abc import Hashable, Sequence
from pathlib import Path

import numpy as np

from benchmarks.cut_words import Cut, recognised
from benchmarks.report import FIGURES, panels, print_table, save
from uvplugin.acoustic.features import Vector
from uvplugin.confidence.ncm import soft_minimum
from uvplugin.diagnostics.evaluation import trade_off

UNITS = ("None", "Mono-phone", "Tri-phone", "Quin-phone", "Whole word")
SCORES = {"Mean anti-phone": 2, "Best anti-phone": 1}  # columns of Measures.phone_scores
NCM_WEIGHT = np.array(-0.5)
PRIOR_COUNT = 10  # the weight of the next coarser unit's statistics
MISSES = 0.09
MIN_CUTS = 8  # for a word's mean to count in the spread


def contexts(cut: Cut) -> list[list[Hashable]]:
    """For each phone, its name in each unit."""
    assert cut.measures is not None
    phones = np.pad(cut.measures.phones, 2).tolist()
    return [
        [
            (),
            (phones[at],),
            tuple(phones[at - 1 : at + 2]),
            tuple(phones[at - 2 : at + 3]),
            (cut.word, at),
        ]
        for at in range(2, len(phones) - 2)
    ]


def confidences(cuts: Sequence[Cut], column: int) -> Vector:
    """``[cut, unit]``. Each half of the speakers is normalised by the other's right words."""
    seen = collections.defaultdict(list)
    for cut in cuts:
        if cut.measures and cut.is_right:
            for names, score in zip(
                contexts(cut), cut.measures.phone_scores[:, column], strict=True
            ):
                for name in names:
                    seen[cut.fold, name].append(score)
    moments = {key: (len(v), np.mean(v), np.var(v)) for key, v in seen.items()}
    found = np.full((len(cuts), len(UNITS)), -np.inf)
    for at, cut in enumerate(cuts):
        if cut.measures is None:
            continue
        normalised = np.empty((len(cut.measures.phones), len(UNITS)))
        for phone, names in enumerate(contexts(cut)):
            _, mean, variance = moments[1 - cut.fold, ()]
            for unit, name in enumerate(names):
                count, own_mean, own_variance = moments.get((1 - cut.fold, name), (0, 0, 0))
                share = count / (count + PRIOR_COUNT)
                variance += share * (own_variance + (1 - share) * (own_mean - mean) ** 2 - variance)
                mean += share * (own_mean - mean)
                normalised[phone, unit] = (
                    cut.measures.phone_scores[phone, column] - mean
                ) / variance**0.5
        found[at] = soft_minimum(normalised, NCM_WEIGHT)
    return found


def word_means(cuts: Sequence[Cut], values: Vector) -> Vector:
    """In deviations of all right cuts, so that units can be compared."""
    words = np.array([cut.word if cut.is_right else "" for cut in cuts])
    right = values[words != ""]
    common = [w for w, count in collections.Counter(words).items() if w and count >= MIN_CUTS]
    return (
        np.array([values[words == word].mean() for word in common]) - right.mean()
    ) / right.std()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("store", type=Path, help="aligned speech; see docs/training.md")
    parser.add_argument("--figures", type=Path, default=FIGURES)
    args = parser.parse_args()
    cuts = recognised(args.store)
    is_command, is_right = (np.array(flags) for flags in zip(*(c[:2] for c in cuts), strict=True))
    print(
        f"{is_command.sum()} cuts of commands, {is_right.sum() / is_command.sum():.1%} recognised;",
        f"{(~is_command).sum()} cuts of attack words",
    )
    figure, axes = panels(len(SCORES) + 1)
    rows: list[list[object]] = [[unit] for unit in UNITS]
    for axis, (title, column) in zip(axes, SCORES.items(), strict=False):
        values = confidences(cuts, column)
        means = [word_means(cuts, by_unit) for by_unit in values.T]
        for row, by_unit, by_word in zip(rows, values.T, means, strict=True):
            missed, false = trade_off(by_unit, is_right, is_command)
            axis.plot(missed, false, lw=1, label=row[0])
            row += [f"{false[missed <= MISSES].min(initial=1):.3f}", f"{by_word.std():.2f}"]
        axis.set(title=title, xlabel="Misses", ylabel="False alarms", xlim=(0, 0.3), ylim=(0, 0.8))
        if axis is axes[0]:
            axis.legend()
            axes[-1].boxplot(means, whis=(0, 100))
            axes[-1].set(title=f"Means of {len(means[0])} words", ylabel="Deviations")
            axes[-1].set_xticklabels([unit.split("-")[0] for unit in UNITS])
    save(figure, args.figures / "kim.svg")
    headings = [f"{title}: {what}" for title in SCORES for what in ("false alarms", "spread")]
    print_table(["Normalised by", *headings], rows)


if __name__ == "__main__":
    main()
