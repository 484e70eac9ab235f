"""Greenland, Wong and Kunov's experiments on the own-voice set: do further ranks help to verify?"""

import argparse
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy.stats import multivariate_normal

from benchmarks.mfcc_words import MfccWords, mfccs
from benchmarks.report import FIGURES, panels, print_table, save
from benchmarks.takes import LAST_ENROLLED, TakeSet
from uvplugin.acoustic.features import Vector
from uvplugin.confidence.features import RankMeasures, rank_measures
from uvplugin.diagnostics.evaluation import Flags, trade_off

N_STATES = 8
SIZES = range(6, 11)
N_VOCABULARIES = 20
RIDGE = 1e-6  # of each variance: the N-average measures of all ranks add up to nothing
MEASURES = dict(zip(RankMeasures._fields, ("N-best", "Garbage", "N-average"), strict=True))
METHODS = ("Word-dependent thresholds", "First rank", "All ranks")
PAPER_GAINS = {"nbest": "16%", "garbage": "3%", "naverage": "18%"}

Indices = NDArray[np.intp]


class Decoded(NamedTuple):
    """A row for each test clip."""

    scores: Vector
    garbage: Vector
    words: Indices
    is_fitted: Flags  # else it judges


class Trial(NamedTuple):
    vectors: Vector  # one measure at each rank
    best: Indices
    words: Indices
    is_known: Flags
    is_fitted: Flags

    def error(self, accepted: Flags) -> float:
        return float((accepted != self.is_known)[~self.is_fitted].mean())


def decode(data: TakeSet) -> Decoded:
    features = mfccs(data.clips)
    takes = [[features[p] for s in data.speakers for p in data.takes(s, w)] for w in data.words]
    models = MfccWords(takes, N_STATES)
    tests = [clip for clip in data.clips if clip.take > LAST_ENROLLED]
    scores, garbage = zip(*(models.scores(features[clip.path]) for clip in tests), strict=True)
    return Decoded(
        np.array(scores),
        np.array(garbage),
        np.array([data.words.index(clip.word) for clip in tests]),
        np.array([clip.take % 2 == 0 for clip in tests]),
    )


def trials(decoded: Decoded, vocabulary: Indices) -> Iterator[tuple[str, Trial]]:
    scores = decoded.scores[:, vocabulary]
    ranked = zip(-np.sort(-scores), decoded.garbage, strict=True)
    vectors = np.array([rank_measures(row, garbage, 1) for row, garbage in ranked])
    vectors[:, 0] *= -1  # the scores are negative, so a lower share is the better one
    best, is_known = vocabulary[scores.argmax(axis=1)], np.isin(decoded.words, vocabulary)
    for at, name in enumerate(MEASURES):
        yield name, Trial(vectors[:, at], best, decoded.words, is_known, decoded.is_fitted)


def log_odds(trial: Trial, n_ranks: int) -> Vector:
    """Equations 9 to 11: a Gaussian for each word against one for the rest, with equal costs."""
    vectors = trial.vectors[:, :n_ranks] / trial.vectors[:, :n_ranks].std(axis=0)

    def weighted(members: Flags) -> Vector:
        rows = vectors[members & trial.is_fitted]
        covariance = np.cov(rows.T) + RIDGE * np.eye(n_ranks)
        return multivariate_normal.logpdf(vectors, rows.mean(axis=0), covariance) + np.log(
            len(rows)
        )

    known = [weighted(trial.words == word) for word in np.unique(trial.words[trial.is_known])]
    return np.logaddexp.reduce(known) - weighted(~trial.is_known)


def by_word_thresholds(trial: Trial) -> Flags:
    """The baseline: the first rank alone, against the threshold that suits the recognised word."""
    accepted, values = np.zeros(len(trial.best), bool), trial.vectors[:, 0]
    for word in np.unique(trial.best):
        fitted = (trial.best == word) & trial.is_fitted
        cuts = np.sort(values[fitted])
        cuts = np.concatenate([[-np.inf], (cuts[1:] + cuts[:-1]) / 2, [np.inf]])
        errors = ((values[fitted] > cuts[:, None]) != trial.is_known[fitted]).sum(axis=1)
        accepted |= (trial.best == word) & (values > cuts[errors.argmin()])
    return accepted


def six_words(decoded: Decoded, vocabulary: Indices, figures: Path) -> None:
    figure, axes = panels(len(MEASURES))
    rows = []
    for axis, (name, trial) in zip(axes, trials(decoded, vocabulary), strict=True):
        cells, known = [], trial.is_known[~trial.is_fitted]
        for n_ranks in range(1, len(vocabulary) + 1):
            odds = (everyone := log_odds(trial, n_ranks))[~trial.is_fitted]
            missed, false = trade_off(odds, known, known)
            least = (missed * known.mean() + false * (~known).mean()).min()
            cells.append(f"{trial.error(everyone > 0):.1%} ({least:.1%})")
            [line] = axis.plot(false, 1 - missed, lw=1, label=f"{n_ranks - 1} further ranks")
            axis.plot((odds[~known] > 0).mean(), (odds[known] > 0).mean(), "o", c=line.get_color())
        axis.set(title=MEASURES[name], xlabel="Other words accepted", ylabel="Commands accepted")
        axis.set(xlim=(0, 0.5), ylim=(0.4, 1))
        rows.append([MEASURES[name], *cells])
    axes[0].legend()
    save(figure, figures / "greenland-roc.svg")
    print_table(["Further ranks", *map(str, range(len(vocabulary)))], rows)


def many_vocabularies(decoded: Decoded, rng: np.random.Generator, figures: Path) -> None:
    errors = np.empty((len(MEASURES), len(SIZES), N_VOCABULARIES, len(METHODS)))
    for at, repeat in np.ndindex(len(SIZES), N_VOCABULARIES):
        vocabulary = rng.choice(decoded.scores.shape[1], SIZES[at], replace=False)
        for measure, (_, trial) in enumerate(trials(decoded, vocabulary)):
            gaussian = [log_odds(trial, n_ranks) > 0 for n_ranks in (1, SIZES[at])]
            decisions = [by_word_thresholds(trial), *gaussian]
            errors[measure, at, repeat] = list(map(trial.error, decisions))
    figure, axes = panels(len(MEASURES))
    rows = []
    for axis, name, by_size in zip(axes, MEASURES, errors.mean(axis=2), strict=True):
        axis.plot(SIZES, 100 * by_size, "o-", label=METHODS)
        axis.set(
            title=MEASURES[name], xlabel="Words", ylabel="Errors, %", xticks=SIZES, ylim=(0, 35)
        )
        means = by_size.mean(axis=0)
        gain = f"{round(100 * (1 - means[-1] / means[0]))}%"
        rows.append([MEASURES[name], *(f"{mean:.1%}" for mean in means), gain, PAPER_GAINS[name]])
    axes[0].legend()
    save(figure, figures / "greenland-vocabularies.svg")
    print_table(["Measure", *METHODS, "Gain", "Paper"], rows)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("own_voice", type=Path)
    parser.add_argument("--figures", type=Path, default=FIGURES)
    parser.add_argument("--every", type=int, default=1, metavar="N", help="take every Nth speaker")
    args = parser.parse_args()
    data, rng = TakeSet(args.own_voice, args.every), np.random.default_rng(0)
    decoded = decode(data)
    print(
        f"Recognised among all words: {(decoded.scores.argmax(axis=1) == decoded.words).mean():.1%}"
    )
    vocabulary = rng.choice(len(data.words), 6, replace=False)
    print("The six words:", ", ".join(data.words[word] for word in vocabulary))
    six_words(decoded, vocabulary, args.figures)
    many_vocabularies(decoded, rng, args.figures)


if __name__ == "__main__":
    main()
