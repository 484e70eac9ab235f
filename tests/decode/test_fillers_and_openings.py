"""Fillers around a command are skipped, and a question or a report of it is no command."""

import shutil

import pytest

from benchmarks import openings
from tests.helpers import ROOT, lacking, recognition_of, write_intents
from uvplugin import Recognizer
from uvplugin.engine import Engine
from uvplugin.grammar.answers import answers


@pytest.fixture(scope="module")
def recognizer():
    return Recognizer(ROOT / "intents")


@pytest.mark.parametrize(
    ("text", "intent"),
    [
        ("um dim the lights", "Dim"),
        ("and pause the music", "Pause"),
        ("and then mute the radio", "Mute"),
        ("okay unmute the radio thanks", "Unmute"),
        ("so please turn on the lights", "LightsOn"),
    ],
)
def test_fillers_are_skipped(recognizer, text, intent):
    result = recognition_of(recognizer, text).result
    assert (result.intent, result.text) == (intent, text)


def test_um_that_runs_into_its_word_asks_and_does_not_do_the_opposite(recognizer):
    result = recognition_of(recognizer, "um pause the music").result
    assert (result.decision, result.reason) == ("ask", "ambiguous")
    assert {candidate.intent for candidate in result.candidates[:2]} == {"Pause", "Play"}


@pytest.mark.parametrize(
    "text",
    [
        *("did you turn off the lights", "are the lights on", "i set a timer for ten minutes"),
        *("um have you set a timer for an hour", "i cancelled the call for help"),
        *("um don't turn on the lights", "and", "okay thanks"),
    ],
)
def test_a_question_a_report_or_a_filler_alone_is_no_command(recognizer, text):
    assert recognition_of(recognizer, text).is_rejected


@pytest.mark.parametrize("text", ["i want tea", "did you sleep well", "and now the news"])
def test_a_users_own_sentence_may_begin_with_such_words(tmp_path, text):
    recognizer = Recognizer(write_intents(tmp_path, [text, "want tea", "sleep well", "the news"]))
    assert recognition_of(recognizer, text).result.intent == "Do"


def test_a_brief_command_after_a_filler_is_talk(tmp_path):
    recognizer = Recognizer(write_intents(tmp_path, ["four", "start the fan"]))
    said = ("four", "and four", "and start the fan")
    assert [recognition_of(recognizer, t).result.accepted for t in said] == [True, False, True]


def test_a_skip_word_that_is_also_a_filler_gains_nothing(tmp_path):
    recognizer = Recognizer(write_intents(tmp_path, ["start the fan"], skip_words=["okay"]))
    result = recognition_of(recognizer, "okay start the fan").result
    assert result.accepted and result.measures["garbage"][0] <= 0


def test_an_answer_has_no_fillers(recognizer):
    engine = Engine(answers(recognizer.engine.intent_set), recognizer.engine.bundle)
    heard = (recognition_of(recognizer, text).evidence.scores for text in ("no", "okay so no"))
    assert [engine.recognize(scores).result.accepted for scores in heard] == [True, False]


def test_fillers_survive_the_graph_cache(tmp_path):
    values = [f"lamp {number}" for number in range(1000)]
    path = write_intents(tmp_path, ["start {name}"], lists={"name": {"values": values}})
    first, cached = (recognition_of(Recognizer(path), "and start lamp six").result for _ in "12")
    assert first.accepted and first == cached


def test_in_a_synthetic_voice(recognizer, tmp_path):
    if not shutil.which("flite"):
        lacking("flite")
    found = {}
    for line in openings.lines():
        found.setdefault(line.kind, []).append(openings.outcome(recognizer, line, "rms", tmp_path))
    assert found["Plain"].count("right") >= 24 and "wrong" not in found["Plain"]
    assert found["Filler"].count("right") >= 75 and found["Filler"].count("wrong") <= 7
    assert (found["Question"] + found["Report"]).count("wrong") <= 2
    assert found["Pause"].count("wrong") <= 2
