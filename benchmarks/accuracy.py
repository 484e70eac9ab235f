"""Every set of typed commands beside PocketSphinx, with plots of noise, errors and confidence."""

import argparse
import itertools
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from benchmarks.mixing import mixed
from benchmarks.report import FIGURES, panels, print_table, save
from benchmarks.sphinx import Meaning, Sphinx
from uvplugin import Recognizer
from uvplugin.audio.files import read_audio
from uvplugin.diagnostics import evaluation
from uvplugin.diagnostics.evaluation import read_manifest, trade_off

SETS = ("barista", "short-words", "phrases", "digits-8khz")
SNRS_DB = range(6, 25, 3)
RHINO_MEAN = 98.1
N_BINS = 10


@dataclass(frozen=True)
class Trial(evaluation.Trial):
    peer: Meaning | None


def run(data: Path, name: str, snr_db: int | None, peer_every: int) -> list[Trial]:
    """PocketSphinx hears every ``peer_every``th clip, or with 0 none."""
    intents, rng, trials = data / name / "intents.yaml", np.random.default_rng(0), []
    recognizer, sphinx = Recognizer(intents), Sphinx([intents], bestpath=False)
    noise = read_audio(data / "barista/kitchen.wav")
    for index, clip in enumerate(read_manifest(data / name / "manifest.tsv")):
        samples = read_audio(clip.path)
        samples = samples if snr_db is None else mixed(samples, noise, snr_db, rng)
        recognition = recognizer.recognition([samples])
        peer = sphinx(samples) if peer_every and index % peer_every == 0 else None
        trials.append(Trial(clip, recognition.result, recognition.check, peer))
    return trials


def peer_outcomes(trials: Sequence[Trial]) -> list[str]:
    return [trial.clip.outcome(*trial.peer) for trial in trials if trial.peer]


def share(outcomes: Sequence[str], outcome: str = "right") -> float:
    return (
        100
        * outcomes.count(outcome)
        / max(sum(map(outcomes.count, ("right", "wrong", "missed"))), 1)
    )


def cells(outcomes: Sequence[str]) -> list[str]:
    n_others = outcomes.count("false_accept") + outcomes.count("ignored")
    others = f"{outcomes.count('false_accept')} of {n_others}" if n_others else ""
    return [*(f"{share(outcomes, kind):.1f}%" for kind in ("right", "wrong", "missed")), others]


def reliability(pairs: Sequence[tuple[float, bool]]) -> tuple[float, np.ndarray]:
    """The expected calibration error, and each bin's mean confidence, share right and count."""
    values = np.array(pairs, float)
    bins = np.minimum(values[:, 0] * N_BINS, N_BINS - 1).astype(int)
    rows = np.array([[*values[bins == b].mean(axis=0), (bins == b).sum()] for b in np.unique(bins)])
    return float(np.abs(rows[:, 0] - rows[:, 1]) @ rows[:, 2] / len(values)), rows


def of_commands(trials: Sequence[Trial]) -> list[tuple[float, bool]]:
    return [(t.result.confidence, t.is_first_right) for t in trials if t.result.candidates]


def of_slots(trials: Sequence[Trial]) -> list[tuple[float, bool]]:
    return [
        (confidence, trial.clip.slots.get(name) == trial.result.candidates[0].slots[name])
        for trial in trials
        for name, confidence in trial.result.slot_confidence.items()
    ]


def swapped(trials: Sequence[Trial]) -> str:
    pair = [trial for trial in trials if trial.clip.intent in ("On", "Off")]
    wrong = sum({t.clip.intent, t.result.intent} == {"On", "Off"} for t in pair)
    return f"{wrong} of {len(pair)}"


def plot(runs: dict[tuple[str, int | None], list[Trial]], path: Path) -> None:
    figure, (noise, errors, reliable) = panels(3)
    noisy = [runs["barista", snr_db] for snr_db in SNRS_DB]
    noise.plot(SNRS_DB, [share([t.outcome for t in r]) for r in noisy], "o-", label="uvplugin")
    noise.plot(SNRS_DB, [share(peer_outcomes(r)) for r in noisy], "s-", label="PocketSphinx")
    noise.axhline(RHINO_MEAN, color="grey", linestyle=":", label="Rhino's mean, published")
    noise.set(title="barista in kitchen noise", xlabel="Signal to noise, dB", ylabel="Right, %")

    words = runs["short-words", None]
    missed, false = trade_off(
        np.array([t.result.measures.get("log_odds", -np.inf) for t in words]),
        np.array([t.is_first_right for t in words]),
        np.array([bool(t.clip.intent) for t in words]),
    )
    errors.plot(100 * false[:-1], 100 * missed[:-1], label="uvplugin, any threshold")
    for label, outcomes, marker in (
        ("uvplugin, default", [t.outcome for t in words], "oC0"),
        ("PocketSphinx", peer_outcomes(words), "sC1"),
    ):
        others = outcomes.count("false_accept") + outcomes.count("ignored")
        x = 100 * outcomes.count("false_accept") / max(others, 1)
        errors.plot(x, 100 - share(outcomes), marker, label=label)
    errors.plot(1, 18, "^", color="grey", label="EdgeSpot, published, enrolled")
    errors.set_xscale("symlog", linthresh=1)
    errors.set(
        title="short-words", xlabel="Other clips accepted, %", ylabel="Not right, %", ylim=(0, 40)
    )

    everything = list(itertools.chain.from_iterable(runs.values()))
    reliable.plot([0, 1], [0, 1], ":", color="grey")
    for label, pairs in (("Commands", of_commands(everything)), ("Slots", of_slots(everything))):
        reliable.plot(*reliability(pairs)[1][:, :2].T, "o-", label=label)
    reliable.set(title="All these runs", xlabel="Confidence", ylabel="Share right")
    for axis in (noise, errors, reliable):
        axis.legend(fontsize=8)
    save(figure, path)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--figures", type=Path, default=FIGURES)
    parser.add_argument("--peer-every", type=int, default=4, metavar="N", help="in noise")
    args = parser.parse_args()
    conditions = [*((name, None) for name in SETS), ("short-words", 12)]
    runs = {
        (name, snr_db): run(args.data, name, snr_db, args.peer_every if snr_db else 1)
        for name, snr_db in [*conditions, *(("barista", snr_db) for snr_db in SNRS_DB)]
    }
    rows = {name + f", {snr_db} dB" * bool(snr_db): r for (name, snr_db), r in runs.items()}
    rows["barista, 6 to 24 dB"] = [t for snr_db in SNRS_DB for t in runs["barista", snr_db]]
    headings = ["Right", "Wrong", "Missed", "False accepts"]
    print_table(
        ["Set", *headings, "Calibration", "Of slots", *headings],
        (
            [
                *(title, *cells([trial.outcome for trial in trials])),
                *(
                    f"{reliability(p)[0]:.3f}" if p else ""
                    for p in (of_commands(trials), of_slots(trials))
                ),
                *cells(peer_outcomes(trials)),
            ]
            for title, trials in rows.items()
        ),
    )
    everything = list(itertools.chain.from_iterable(runs.values()))
    for title, pairs in (("commands", of_commands(everything)), ("slots", of_slots(everything))):
        print(f"Calibration error over all {len(pairs)} {title}: {reliability(pairs)[0]:.3f}")
    for snr_db in (None, 12):
        print(f"On for off, or off for on, at {snr_db} dB: {swapped(runs['short-words', snr_db])}")
    plot(runs, args.figures / "accuracy.svg")


if __name__ == "__main__":
    main()
