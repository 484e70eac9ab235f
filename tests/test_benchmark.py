"""The benchmarks mix noise and score engines as they say."""

import json
import subprocess
import sys

import numpy as np
import pytest
import soundfile

from benchmarks.mixing import mixed, peak_energy
from tests.helpers import EXAMPLE, EXAMPLE_COMMAND, ROOT


def test_noise_is_mixed_at_the_ratio_of_the_loudest_frames():
    time = np.arange(20480)
    speech, noise = np.where(time < 2048, 0.9, 0), np.full(1000, 0.01)
    mix = mixed(speech, noise, 20, np.random.default_rng(0))
    assert mix.max() == pytest.approx(0.5)
    assert peak_energy(mix - mix[-1]) / peak_energy(mix[2048:]) == pytest.approx(100, rel=1e-3)


def test_both_engines_are_scored_on_the_same_grammar(tmp_path):
    intent, slots = EXAMPLE_COMMAND
    rows = f"file\tintent\tslots\n{EXAMPLE}\t{intent}\t{json.dumps(slots)}\n{EXAMPLE}\tDim\t{{}}"
    (tmp_path / "m.tsv").write_text(rows)
    soundfile.write(tmp_path / "n.wav", np.random.default_rng(0).normal(0, 0.1, 8000), 16000)
    options = [
        tmp_path / "m.tsv",
        "--intents",
        "intents",
        "--noise",
        tmp_path / "n.wav",
        "--snr",
        "50",
    ]
    table = subprocess.check_output(
        [sys.executable, "-m", "benchmarks.compare", *options], cwd=ROOT
    )
    cells = [[cell.strip() for cell in row.split("|")[1:7]] for row in table.decode().splitlines()]
    assert cells[2:] == [
        [name, "50 dB", "2", "1", "1", "0"] for name in ("uvplugin", "PocketSphinx")
    ]
