"""Fit the verifier of own-voice commands, on speakers that neither network was trained on."""

import argparse
import collections
import functools
import multiprocessing
import pickle
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np

from training import repeats, store
from training.corpora import is_held_out
from training.voice_trials import Trial, Trials
from training.weights import fit_weights
from uvplugin.acoustic.features import Vector
from uvplugin.confidence.enrolled.features import PHRASE_CONTEXT, TakeStatistics, evidence
from uvplugin.confidence.enrolled.verifier import VoiceVerifier
from uvplugin.confidence.posterior import joint_log_odds
from uvplugin.confidence.verifier import Verifier

# For each kind of utterance: how often it is expected for each command, and the alternative that
# holds when the best match is not what was said.
ALONE = {
    "command": (1.0, 2),
    "other_speech": (10.0, 1),
    "other_word": (0.5, 1),
    "close_word": (0.2, 2),
    "near_miss": (0.1, 3),
    "other_tune": (0.2, 2),
}
WHOLE = {"command": (1.0, 0), "more_words": (0.15, 1)}
WHOLE_EVIDENCE = {"unexplained", "noise"}
INSIDE = {"inside_command": (1.0, 1), "inside_other": (1.0, 1)}
ARABIC_SHARE = 0.6
RIDGE = 10.0
# These add nothing to the rest. Two hang on the other commands, and one on English tri-phones.
UNUSED = {"nbest", "naverage", "ncm"}


class Outcome(NamedTuple):
    kind: str
    is_right: bool
    evidence: dict[str, float] | None  # None: nothing matched


def run_trials(args: argparse.Namespace, worker: int) -> list[Trial]:
    rng = np.random.default_rng(worker)
    utterances = [u for u in store.read(args.store) if is_held_out(u.speaker)]
    arabic = repeats.arabic(args.arabic, held_out=True)
    english = [
        speaker
        for speaker in repeats.english(utterances, held_out=True)
        if sum(len(said) > 3 for said in speaker.words.values()) >= 3
    ]
    trials = Trials(rng, utterances, args.noise, args.model)
    found: list[Trial] = []
    for _ in range(args.vocabularies // args.workers):
        speakers = arabic if rng.random() < ARABIC_SHARE else english
        found += trials.of(speakers[rng.integers(len(speakers))])
    return found


def outcomes(trials: Sequence[Trial], model: Path) -> list[Outcome]:
    statistics = Verifier(model).statistics
    return [
        Outcome(
            kind, is_right, word and heard and evidence(TakeStatistics.of(word), heard, statistics)
        )
        for kind, word, heard, is_right in trials
    ]


def _weights(
    results: Sequence[Outcome], names: Sequence[str], kinds: dict[str, tuple[float, int]]
) -> Vector:
    counts = collections.Counter(result.kind for result in results)
    found = [(r, [r.evidence[n] for n in names]) for r in results if r.evidence and r.kind in kinds]
    n_commands = counts[next(iter(kinds))]
    weights, offsets = fit_weights(
        [name in PHRASE_CONTEXT for name in names],
        np.array([values for _, values in found]),
        np.array([0 if r.is_right else kinds[r.kind][1] for r, _ in found]),
        np.array([kinds[r.kind][0] * n_commands / counts[r.kind] for r, _ in found]),
        RIDGE,
    )
    return np.vstack([weights, offsets])


def _as_matched(result: Outcome) -> Outcome:
    """Words that the phrase's own states have swallowed are not beside it, but a change in it."""
    if result.kind == "more_words" and result.evidence and result.evidence["unexplained"] > -0.2:
        return result._replace(kind="near_miss")
    return result


def fit(results: Sequence[Outcome]) -> VoiceVerifier:
    results = list(map(_as_matched, results))
    right = [r.evidence for r in results if r.evidence and r.is_right and r.kind == "command"]
    names = [name for name in right[0] if name not in UNUSED]
    usual = np.median([[found[name] for name in names] for found in right], axis=0)
    rows = [at for at, name in enumerate(names) if name in WHOLE_EVIDENCE]
    whole = np.zeros((len(names) + 1, 1))
    whole[[*rows, -1]] = _weights(results, [names[at] for at in rows], WHOLE)
    alone, inside = (_weights(results, names, kinds) for kinds in (ALONE, INSIDE))
    return VoiceVerifier(np.array(names), alone, whole, inside, usual)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("store", type=Path)
    parser.add_argument("arabic", type=Path, help="the Arabic Speech Commands Dataset")
    parser.add_argument("noise", type=Path)
    parser.add_argument("model", type=Path, help="a folder with both networks and verifier.npz")
    parser.add_argument("--vocabularies", type=int, default=600)
    parser.add_argument("--workers", type=int, default=2)
    parser.add_argument("--checkpoint", type=Path, help="keeps the trials, to refit without them")
    args = parser.parse_args()
    if args.checkpoint and args.checkpoint.exists():
        trials = pickle.loads(args.checkpoint.read_bytes())
    else:
        with multiprocessing.Pool(args.workers) as pool:
            parts = pool.map(functools.partial(run_trials, args), range(args.workers))
        trials = [trial for part in parts for trial in part]
        if args.checkpoint:
            args.checkpoint.write_bytes(pickle.dumps(trials))
    results = outcomes(trials, args.model)
    (verifier := fit(results)).save(args.model)
    for kind in ALONE | WHOLE | INSIDE:
        same = [result for result in results if result.kind == kind]
        accepted = [
            r.is_right
            for r in same
            if r.evidence
            and joint_log_odds(
                verifier.log_odds(r.evidence, kind in INSIDE), verifier.whole_log_odds(r.evidence)
            )
            > 0
        ]
        print(
            f"{len(same)} {kind}: {sum(accepted)} accepted rightly, {accepted.count(False)} wrongly"
        )


if __name__ == "__main__":
    main()
