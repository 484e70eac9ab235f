"""Fit the tri-phone statistics and the verifier for a phone model, on speakers it never heard."""

import argparse
import pickle
import zlib
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np

from training import store, trials
from training.corpora import is_held_out
from training.weights import fit_weights, log_posteriors
from uvplugin.acoustic.network import PhoneModel
from uvplugin.acoustic.phones import PHONES
from uvplugin.ranking import rank
from uvplugin.verify.bayes import Verifier
from uvplugin.verify.decision import decide
from uvplugin.verify.measures import CONTEXT, Measures, measure
from uvplugin.verify.ncm import Triphones, TriphoneStatistics, Vector, triphones
from uvplugin.verify.risk import Stakes

# How often each kind of utterance is expected, for each command.
PRIORS = {"command": 1, "near_miss": 0.1, "other_word": 0.05, "other_sentence": 3, "noise": 2}
# The alternative that holds when the best path is not what was said.
TRUTHS = {"other_word": 1, "other_sentence": 1, "noise": 1, "near_miss": 2, "command": 3}
# The back-off: phone, then each bi-phone, then tri-phone. 1 is the phone, 0 and 2 its neighbours.
CONTEXTS = ((1,), (0, 1), (1, 2), (0, 1, 2))
PRIOR_COUNT = 60


class Outcome(NamedTuple):
    kind: str
    truth: int  # 0: the best path is right; else see TRUTHS
    fold: int
    measures: Measures | None  # None: no path was found


def outcomes(aligned: Path, noise: Path, model: Path, n_samples: int) -> Iterator[Outcome]:
    rng = np.random.default_rng(0)
    utterances = [u for u in store.read(aligned) if is_held_out(u.speaker)]
    vocabularies = trials.Vocabularies(rng, utterances)
    for sample in trials.samples(rng, utterances, noise, PhoneModel(model), n_samples):
        fold = zlib.adler32(sample.speaker.encode()) % 2
        for kind, grammar in vocabularies.trials(sample.words):
            ranked = rank(grammar, sample.scores).hypotheses if len(sample.scores.spikes()) else []
            is_right = bool(ranked) and ranked[0].command.intent.name == " ".join(sample.words)
            measures = measure(sample.scores, ranked) if ranked else None
            yield Outcome(kind, 0 if is_right else TRUTHS[kind], fold, measures)


def backed_off(context: Triphones, values: Vector) -> Vector:
    """The mean for every tri-phone: each finer context corrects the last as its count allows."""
    table = np.tile(values.mean(axis=0), (len(PHONES),) * 3 + (1,))
    for kept in CONTEXTS:
        cells = tuple(ids * (axis in kept) for axis, ids in enumerate(context))
        shape = [len(PHONES) if axis in kept else 1 for axis in range(3)]
        sums, counts = np.zeros([*shape, values.shape[1]]), np.zeros([*shape, 1])
        np.add.at(sums, cells, values - table[context])
        np.add.at(counts, cells, 1)
        table += sums / (counts + PRIOR_COUNT)
    return table


def fit_statistics(results: Sequence[Outcome]) -> TriphoneStatistics:
    right = [r.measures for r in results if r.measures and r.truth == 0]
    left, phones, after = np.hstack([triphones(measures.phones) for measures in right])
    context, scores = (left, phones, after), np.vstack([m.phone_scores for m in right])
    means = backed_off(context, scores)
    # Averaged as logs above a floor, so that neither outliers nor lucky cells set the scale.
    spread = np.log(np.abs(scores - means[context]) + 0.3 * scores.std(axis=0))
    deviations = np.exp(backed_off(context, spread))
    return TriphoneStatistics(means.astype(np.float16), deviations.astype(np.float16))


def fit(results: Sequence[Outcome]) -> Verifier:
    # Each half's evidence is standardised by the other half, as a new vocabulary's would be.
    by_fold = [fit_statistics([r for r in results if r.fold != fold]) for fold in (0, 1)]
    found = [(r, r.measures.evidence(by_fold[r.fold])) for r in results if r.measures]
    names = tuple(found[0][1])
    counts = {kind: sum(r.kind == kind for r in results) for kind in PRIORS}
    weights, offsets = fit_weights(
        [name in CONTEXT for name in names],
        np.array([list(evidence.values()) for _, evidence in found]),
        np.array([r.truth for r, _ in found]),
        np.array([PRIORS[r.kind] * counts["command"] / counts[r.kind] for r, _ in found]),
    )
    verifier = Verifier(fit_statistics(results), names, weights, offsets)
    for kind, count in counts.items():
        accepted = [
            r.truth == 0
            for r, evidence in found
            if r.kind == kind and _is_accepted(*verifier.log_odds(evidence))
        ]
        print(f"{count} {kind}: {sum(accepted)} accepted rightly, {accepted.count(False)} wrongly")
    return verifier


def _is_accepted(no_command: float, other_command: float) -> bool:
    right, none, _ = np.exp(log_posteriors(np.array([no_command, other_command])))
    return decide(right, none, Stakes("normal", False), False)[0] == "accept"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("store", type=Path)
    parser.add_argument("noise", type=Path)
    parser.add_argument("model", type=Path, help="a folder with phones.onnx")
    parser.add_argument("--samples", type=int, default=8000)
    parser.add_argument("--checkpoint", type=Path, help="keeps the trials, to refit without them")
    args = parser.parse_args()
    if args.checkpoint and args.checkpoint.exists():
        results = [Outcome(*row) for row in pickle.loads(args.checkpoint.read_bytes())]
    else:
        results = list(outcomes(args.store, args.noise, args.model, args.samples))
        if args.checkpoint:
            args.checkpoint.write_bytes(pickle.dumps(list(map(tuple, results))))
    fit(results).save(args.model)


if __name__ == "__main__":
    main()
