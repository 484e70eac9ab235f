"""The accuracy and memory targets, at default settings, on recordings that are not in this repo."""

import os
import subprocess
import sys
from pathlib import Path

import pytest

from tests.helpers import ROOT, json_lines, lacking, uvplugin


@pytest.fixture
def data():
    folder = Path(os.environ.get("UVPLUGIN_DATA", ROOT.parent / "shared" / "data"))
    if not folder.is_dir():
        lacking(f"the speech sets in {folder}")
    return folder


def evaluate(folder, intents):
    done = uvplugin("evaluate", "--json", "--intents", intents, "manifest.tsv", cwd=folder)
    assert (done.returncode, done.stderr) == (0, b"")
    return json_lines(done.stdout)[0]


def test_barista(data):
    totals = evaluate(data / "barista", "intents.yaml")
    assert totals["right"] / totals["commands"] >= 0.952


def test_short_words(data):
    totals = evaluate(data / "short-words", "intents.yaml")
    assert totals["right"] / totals["commands"] >= 0.85
    assert totals["false_accepts"] / totals["others"] <= 0.05


@pytest.mark.parametrize("vocabulary", ["starter", "barista"])
def test_chatter(data, vocabulary):
    intents = ROOT / "intents" if vocabulary == "starter" else data / "barista" / "intents.yaml"
    assert evaluate(data / "chatter", intents)["false_accepts_per_hour"] <= 1


def test_peak_memory(data):
    # A small parent, because a child's peak starts from the size of the process that forked it.
    measure = (
        "import resource, subprocess, sys; subprocess.run(sys.argv[1:], check=True); "
        "print(resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss)"
    )
    clips = sorted((data / "barista" / "audio").iterdir())[:40]
    command = [sys.executable, "-m", "uvplugin", "recognize", *clips]
    output = subprocess.check_output([sys.executable, "-c", measure, *command], cwd=ROOT)
    assert int(output.split()[-1]) * (1 if sys.platform == "darwin" else 1024) < 200e6
