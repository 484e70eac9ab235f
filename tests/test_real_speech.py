"""The accuracy and memory targets, at default settings, on recordings that are not in this repo."""

import subprocess
import sys

import pytest

from benchmarks import calls, mixing, negatives
from benchmarks.own_voice import Experiments
from benchmarks.speed.process import cost_of_uvplugin
from benchmarks.streams import Streams
from tests.helpers import ROOT, json_lines, speech_sets, uvplugin
from uvplugin import Recognizer


@pytest.fixture
def data():
    return speech_sets()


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


@pytest.mark.parametrize("quiet_s", calls.QUIET_S)
def test_chatter_sets_off_at_most_one_call_for_help(data, quiet_s):
    assert calls.n_calls(Recognizer(ROOT / "intents"), mixing.chatter(data), quiet_s) <= 1


def test_real_cries_get_through(data):
    recognizer = Recognizer(ROOT / "intents")
    cries, others = (calls.n_with_calls(recognizer, clips) for clips in calls.cries(data))
    assert cries >= 90 and others <= 3


@pytest.fixture
def own_voice(data, tmp_path):
    return Experiments(data, tmp_path, every=3)


@pytest.mark.parametrize(
    ("n_takes", "noisy", "right", "accepted"),
    [(5, False, 0.96, 0.025), (3, False, 0.945, 0.035), (5, True, 0.93, 0.045)],
)
def test_own_voice(own_voice, n_takes, noisy, right, accepted):
    counts = own_voice.accuracy(n_takes, noisy)
    false_accepts = counts["twin false_accept"] + counts["other false_accept"]
    assert counts["command right"] / counts["command"] >= right
    assert false_accepts / (counts["twin"] + counts["other"]) <= accepted


def test_chatter_against_own_voice(own_voice):
    n_accepted, hours = own_voice.chatter(1)
    assert n_accepted / hours <= 0.5


def test_recordings_cost_typed_commands_nothing(own_voice):
    typed, both = (right for right, _ in own_voice.beside_typed("phrases"))
    assert both > typed - 0.005


@pytest.mark.parametrize("experiment", ["greenland", "checks"])
def test_the_experiments_run(data, tmp_path, experiment):
    args = [data / "own-voice", "--figures", tmp_path] if experiment == "greenland" else [data]
    command = [sys.executable, "-m", f"benchmarks.{experiment}", *args, "--every", "8"]
    rows = subprocess.check_output(command, cwd=ROOT, text=True).splitlines()
    assert sum(row.startswith("| Garbage") for row in rows) == (
        2 if experiment == "greenland" else 1
    )
    assert not any("nan" in row for row in rows)


def test_peak_memory(data):
    clips = sorted((data / "barista" / "audio").iterdir())[:40]
    cost = cost_of_uvplugin(["recognize", *clips], cwd=ROOT)
    assert cost.status == 0
    assert cost.peak_megabytes < 200


def test_commands_over_talk(data, tmp_path):
    counts = Streams(data, tmp_path, every=8).phrases_over_talk()
    assert counts["right"] / counts["commands"] >= 0.85
    assert counts["wrong"] + counts["twice"] + counts["false"] == 0


def test_hard_negatives(data, tmp_path):
    suites = [*negatives.from_orders(data, 3), *negatives.from_words(data, 3)]
    counts = negatives.outcomes(suites, tmp_path)["All"]
    assert counts["normal accept"] / counts["normal"] <= 0.04
    assert counts["high accept"] / counts["high"] <= 0.02
