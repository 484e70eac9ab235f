"""Fit the tri-phone statistics and the verifier for a phone model, on speakers it never heard."""

import argparse
import collections
import functools
import multiprocessing
import pickle
import zlib
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional

from training import onnx_files, store, trials
from training.corpora import is_held_out
from training.verifier_network import VerifierNetwork
from uvplugin.acoustic.features import Vector
from uvplugin.acoustic.phones import PHONES
from uvplugin.confidence.features import (
    COMMAND_CONTEXT,
    N_WORD_CONTEXT,
    ConfidenceFeatures,
    measure,
)
from uvplugin.confidence.ncm import Triphones, TriphoneStatistics, triphones
from uvplugin.confidence.verifier import NETWORK_FILE, STATISTICS_FILE
from uvplugin.decision.policy import bayes_decision
from uvplugin.decode.nbest import decode_nbest
from uvplugin.grammar.form import BRIEF_PHONES

# For each kind of utterance: how often it is expected for each command, and the alternative that
# holds when the best path is not what was meant.
PRIORS = {
    "command": (1.0, 2),
    "near_miss": (0.12, 2),
    "other_word": (0.012, 1),
    "other_sentence": (1.2, 1),
    "other_phrase": (1.0, 1),
    "mumble": (0.5, 1),
    "cut": (0.02, 1),
    "in_talk": (0.001, 1),
    "noise": (0.4, 1),
}
# The back-off: phone, then each bi-phone, then tri-phone. 1 is the phone, 0 and 2 its neighbours.
CONTEXTS = ((1,), (0, 1), (1, 2), (0, 1, 2))
BRIEF_SHARE = 0.2  # whoever lists one-syllable commands expects less talk, or could not use them
RIVAL_SHARE = 0.4  # the trials give a command more close rivals than users do
PRIOR_COUNT = 60
OTHER_SPEECH, OTHER_COMMAND = 1, 3  # the latter only if it is among the candidates
N_STEPS, BATCH_SIZE, RIDGE = 5000, 512, 5e-6


class Outcome(NamedTuple):
    kind: str
    truth: int  # 0 if the best path is right, else the alternative
    fold: int
    measures: ConfidenceFeatures | None  # None: no path was found


class Table(NamedTuple):
    """A row for each trial that found a path."""

    evidence: Tensor
    words: Tensor
    is_word: Tensor
    truths: Tensor
    importance: Tensor

    def rows(self, chosen: Tensor) -> "Table":
        return Table(*(column[chosen] for column in self))


def outcomes(args: argparse.Namespace, worker: int) -> list[Outcome]:
    rng, found = np.random.default_rng(worker), []
    utterances = [u for u in store.read(args.store) if is_held_out(u.speaker)]
    vocabularies = trials.Vocabularies(rng, utterances)
    sampler = trials.Sampler(rng, utterances, args.noise, args.model)
    for _ in range(args.samples // args.workers):
        form, words, scores, speaker = sampler.draw()
        for kind, grammar, meant in vocabularies.trials(form, words):
            ranked = decode_nbest(grammar, scores).hypotheses if len(scores.spikes()) else []
            names = [hypothesis.command.intent.name for hypothesis in ranked]
            is_right = names[:1] == [meant]
            truth = 0 if is_right else OTHER_COMMAND if meant in names else PRIORS[kind][1]
            measures = measure(scores, ranked) if ranked else None
            found.append(Outcome(kind, truth, zlib.adler32(speaker.encode()) % 2, measures))
    return found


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


def table_of(results: Sequence[Outcome]) -> tuple[list[str], Table]:
    """With the names of the evidence."""
    # Each half's evidence is standardised by the other half, as a new vocabulary's would be.
    by_fold = [fit_statistics([r for r in results if r.fold != fold]) for fold in (0, 1)]
    counts = collections.Counter(result.kind for result in results)
    found = [(r, r.measures, by_fold[r.fold]) for r in results if r.measures]
    evidence = [measures.evidence(statistics) for _, measures, statistics in found]
    words = [torch.tensor(measures.word_evidence(statistics)) for _, measures, statistics in found]
    padded = torch.nn.utils.rnn.pad_sequence(words, batch_first=True).float()
    return list(evidence[0]), Table(
        torch.tensor(np.array([list(row.values()) for row in evidence])).float(),
        padded,
        torch.arange(padded.shape[1]) < torch.tensor(list(map(len, words)))[:, None],
        torch.tensor([r.truth for r, _, _ in found]),
        torch.tensor([_prior(r, measures) / counts[r.kind] for r, measures, _ in found]),
    )


def _prior(result: Outcome, measures: ConfidenceFeatures) -> float:
    is_brief = len(measures.phones) <= BRIEF_PHONES
    shares = {OTHER_SPEECH: BRIEF_SHARE if is_brief else 1, OTHER_COMMAND: RIVAL_SHARE}
    return PRIORS[result.kind][0] * shares.get(result.truth, 1)


def logits(network: VerifierNetwork, table: Table) -> Tensor:
    """Of "right" and of each alternative."""
    return functional.pad(-network(*table[:3]), (1, 0))


def fit(table: Table) -> VerifierNetwork:
    torch.manual_seed(0)
    words = table.words[table.is_word]
    network = VerifierNetwork(table.evidence, len(COMMAND_CONTEXT), words, N_WORD_CONTEXT)
    optimiser = torch.optim.Adam(network.parameters())
    schedule = torch.optim.lr_scheduler.OneCycleLR(optimiser, 0.02, N_STEPS, pct_start=0.1)
    weights = [weight for weight in network.parameters() if weight.ndim == 2]
    # Rare kinds have many trials, which would else fill the batches.
    odds = table.importance.clamp(max=table.importance[table.truths == 0].mean()).sqrt()
    table = table._replace(importance=table.importance / odds * odds.sum() / BATCH_SIZE)
    for chosen in torch.multinomial(odds, N_STEPS * BATCH_SIZE, True).split(BATCH_SIZE):
        batch = table.rows(chosen)
        losses = functional.cross_entropy(logits(network, batch), batch.truths, reduction="none")
        loss = losses @ batch.importance
        optimiser.zero_grad()
        (loss + RIDGE * sum(weight.square().sum() for weight in weights)).backward()
        optimiser.step()
        schedule.step()
        network.project()
    return network.requires_grad_(False)


def report(results: Sequence[Outcome], table: Table) -> None:
    """Each half of the speakers is judged by a fit to the other half."""
    found = [result for result in results if result.measures]
    folds, posteriors = torch.tensor([r.fold for r in found]), torch.empty(len(found), 4)
    for own in (folds == 0, folds == 1):
        posteriors[own] = logits(fit(table.rows(~own)), table.rows(own)).softmax(1)
    accepted = collections.Counter(
        (result.kind, result.truth == 0)
        for result, (right, other, near, _) in zip(found, posteriors.tolist(), strict=True)
        if bayes_decision(right, other + near, "normal", False) == "accept"
    )
    for kind in PRIORS:
        count = sum(result.kind == kind for result in results)
        print(
            f"{count} {kind}: {accepted[kind, True]} right, {accepted[kind, False]} wrong accepts"
        )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("store", type=Path)
    parser.add_argument("noise", type=Path)
    parser.add_argument("model", type=Path, help="a folder with phones.onnx")
    parser.add_argument("--samples", type=int, default=12000)
    parser.add_argument("--workers", type=int, default=2)
    parser.add_argument("--checkpoint", type=Path, help="keeps the trials, to refit without them")
    args = parser.parse_args()
    if args.checkpoint and args.checkpoint.exists():
        results = [Outcome(*row) for row in pickle.loads(args.checkpoint.read_bytes())]
    else:
        with multiprocessing.Pool(args.workers) as pool:
            parts = pool.map(functools.partial(outcomes, args), range(args.workers))
        results = [result for part in parts for result in part]
        if args.checkpoint:
            args.checkpoint.write_bytes(pickle.dumps(list(map(tuple, results))))
    names, table = table_of(results)
    means, deviations = fit_statistics(results)
    np.savez_compressed(
        args.model / STATISTICS_FILE, means=means, deviations=deviations, names=names
    )
    example = {"evidence": table.evidence[:1], "words": table.words[:1]}
    onnx_files.export(fit(table), example, ["log_odds"], args.model / NETWORK_FILE, int8=False)
    report(results, table)


if __name__ == "__main__":
    main()
