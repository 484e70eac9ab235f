"""A call for help is found in a stream, among pauses and other talk."""

import numpy as np
import pytest

from benchmarks.mixing import levelled, trimmed
from tests.helpers import ROOT, over, recognition_of, spoken, talk, write_intents
from uvplugin import Recognizer, Settings
from uvplugin.streaming.recognizer import OnlineRecognizer

WALK = levelled(trimmed(spoken("what a lovely morning it is for a walk")))
HELP_ME = levelled(trimmed(spoken("help me")))
DISTRESS = "oh dear somebody help me i am on the floor"


@pytest.fixture(scope="module")
def starter():
    return Recognizer(ROOT / "intents")


def urgent(folder, sentences, settings=None, **keys):
    intents = {"Do": {"urgent": True, **keys, "data": [{"sentences": sentences}]}}
    return Recognizer(write_intents(folder, intents=intents), settings=settings)


def heard(recognizer, *parts, **options):
    """What is not rejected in a live stream. A number is a pause in seconds."""
    blocks = [
        part if isinstance(part, np.ndarray) else np.zeros(int(16000 * part), np.float32)
        for part in (0.5, *parts, 2)
    ]
    recognitions = OnlineRecognizer(lambda: recognizer.state, **options).through(blocks)
    return [recognition for recognition in recognitions if recognition.result.decision != "reject"]


@pytest.mark.parametrize("is_call", [False, True])
def test_a_list_of_one_sentence_is_spotted_and_repeated(tmp_path, is_call):
    recognizer = urgent(tmp_path, ["help me"], call=is_call)
    assert recognition_of(recognizer, DISTRESS).result.decision == "ask"
    assert [recognition.result.decision for recognition in heard(recognizer, spoken(DISTRESS))] == [
        "ask"
    ]
    assert recognition_of(recognizer, "help me help me help me").result.accepted


def test_a_pause_opens_a_clause(starter):
    assert [
        recognition.is_call for recognition in heard(starter, WALK, 0.3, HELP_ME, 0.1, WALK)
    ] == [True]


def test_a_call_over_a_quieter_voice_is_heard_even_while_the_host_speaks(starter):
    mix = over(talk(8), HELP_ME, 3)
    recognitions = heard(starter, mix, is_unwanted=lambda start_s, end_s: True)
    assert [recognition.is_call for recognition in recognitions] == [True]


@pytest.mark.parametrize("pause_seconds", [None, 2])
@pytest.mark.parametrize(("text", "is_call"), [("stop", False), ("help me", True)])
def test_an_accepted_urgent_command_acts_first(tmp_path, text, is_call, pause_seconds):
    settings = Settings(pause_seconds=pause_seconds)
    recognizer = urgent(tmp_path, [text, f"{text} at once"], settings, call=is_call)
    for before in ([], [WALK, 3]):
        [recognition] = heard(recognizer, *before, spoken(text))
        assert (
            recognition.result.accepted
            and recognition.result.decided_s - recognition.result.end_s < 0.35
        )


def test_a_doubtful_call_waits_so_that_one_sentence_asks_once(tmp_path):
    clause = trimmed(spoken(DISTRESS))
    [recognition] = heard(urgent(tmp_path, ["help me"], call=True), clause, 0.4, clause)
    assert recognition.result.decision == "ask"


@pytest.mark.parametrize("pause_s", [0.1, 0.3, 0.6])
def test_a_call_that_is_repeated_or_goes_on_stays_a_call(starter, pause_s):
    for more in (HELP_ME, WALK):
        recognitions = heard(starter, HELP_ME, pause_s, more)
        assert recognitions and all(recognition.is_call for recognition in recognitions)
