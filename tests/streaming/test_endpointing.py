"""An utterance ends after the right pause, in quiet and amid talk."""

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from benchmarks.mixing import trimmed
from tests.helpers import EXAMPLE_COMMAND, ROOT, over, spoken, talk, write_intents
from tests.voices import SPEECH, again, write_takes
from uvplugin import Recognizer, Settings

FAN = spoken("turn on the fan")


@pytest.fixture(scope="module")
def recognizer(tmp_path_factory):
    intents = {
        "Fan": {"data": [{"sentences": ["turn on the fan"]}]},
        "Stop": {"data": [{"sentences": ["stop"]}]},
        "Help": {"urgent": True, "data": [{"sentences": ["help me"]}]},
    }
    return Recognizer(write_intents(tmp_path_factory.mktemp("intents"), intents=intents))


def accepted(recognizer, *blocks):
    return [result for result in recognizer.listen(blocks) if result.accepted]


def silence(seconds):
    return np.zeros(int(16000 * seconds), np.float32)


@pytest.mark.parametrize("text", ["turn on the fan", "stop"])
def test_a_finished_command_of_low_risk_needs_only_a_short_pause(tmp_path, text):
    intents = {"Do": {"risk": "low", "data": [{"sentences": [text]}]}}
    [result] = accepted(Recognizer(write_intents(tmp_path, intents=intents)), spoken(text))
    assert result.decided_s - result.end_s < 0.3


@pytest.mark.parametrize("text", ["turn on the fan", "stop"])
def test_another_finished_command_waits_half_a_second(recognizer, text):
    [result] = accepted(recognizer, spoken(text))
    assert 0.5 < result.decided_s - result.end_s < 0.65


@pytest.mark.parametrize("pause_s", [0.1, 0.3, 0.45])
def test_words_that_follow_closely_belong_to_the_command_in_live_audio_too(recognizer, pause_s):
    more = trimmed(spoken("what a lovely morning it is for a walk"))
    assert not accepted(recognizer, silence(1), trimmed(FAN), silence(pause_s), more, silence(2))


def test_pause_seconds_lengthens_every_wait_but_an_urgent_commands(tmp_path):
    intents = {
        "Fan": {"risk": "low", "data": [{"sentences": ["turn on the fan"]}]},
        "Stop": {"urgent": True, "data": [{"sentences": ["stop"]}]},
    }
    path = write_intents(tmp_path, intents=intents)
    patient = Recognizer(path, settings=Settings(pause_seconds=1))
    fan, stop = accepted(patient, FAN, silence(2), spoken("stop"))
    assert fan.decided_s - fan.end_s > 1 and stop.decided_s - stop.end_s < 0.3


def test_amid_talk_a_single_word_waits_for_more(recognizer):
    [result] = accepted(
        recognizer, spoken("what a lovely morning it is for a walk"), spoken("stop")
    )
    assert result.decided_s - result.end_s > 0.6


def test_a_clip_that_goes_on_after_a_short_pause_is_no_command(recognizer):
    more = trimmed(spoken("what a lovely morning it is for a walk"))
    assert not recognizer.recognize(np.concatenate([trimmed(FAN), silence(0.4), more])).accepted
    assert recognizer.recognize(np.concatenate([trimmed(FAN), silence(1.2), more])).accepted


@pytest.mark.parametrize("at_s", [0.2, 5, 14.2, 14.8, 28])
def test_a_command_over_talk_that_never_pauses_comes_once_and_soon(recognizer, at_s):
    [result] = accepted(recognizer, over(talk(32), FAN, at_s))
    assert (result.intent, result.start_s) == ("Fan", pytest.approx(at_s, abs=0.2))
    assert result.decided_s - result.end_s < 1.3


def test_a_louder_dont_over_talk_is_still_heard(recognizer):
    assert not accepted(recognizer, over(talk(10), spoken("don't turn on the fan"), 4))


def test_a_command_as_loud_as_the_talk_around_it_is_none(recognizer):
    around = 4 * talk(3)
    assert not accepted(
        recognizer, around, over(silence(len(trimmed(FAN)) / 16000), FAN, 0), around
    )


def test_a_call_for_help_before_a_louder_command_is_not_lost(recognizer):
    call = trimmed(spoken("oh dear somebody help me i am on the floor"))
    quiet = np.concatenate([over(silence(len(call) / 16000), call, 0) / 4, talk(6)])
    results = [
        r
        for r in recognizer.listen([over(quiet, FAN, len(call) / 16000 + 2)])
        if r.decision != "reject"
    ]
    assert [(r.decision, r.candidates[0].intent) for r in results] == [
        ("ask", "Help"),
        ("accept", "Fan"),
    ]


def test_a_recorded_command_is_heard_over_talk(tmp_path):
    phrase = trimmed(spoken("unlock the back door"))
    intents = {"Mine": {"data": [{"recordings": write_takes(tmp_path, "mine", phrase)}]}}
    recognizer = Recognizer(write_intents(tmp_path, intents=intents))
    assert [r.intent for r in accepted(recognizer, over(talk(10), again(phrase, 4), 4))] == ["Mine"]


@settings(max_examples=4)
@given(st.lists(st.integers(0, 18 * 16000), max_size=30))
def test_how_talk_is_cut_into_chunks_changes_nothing(recognizer, cuts):
    samples = over(talk(18), FAN, 14.5)
    assert list(recognizer.listen(np.split(samples, sorted(cuts)))) == list(
        recognizer.listen([samples])
    )


def test_slow_speakers_have_a_setting():
    parts = np.split(SPEECH, [11_500, 25_000])
    slow = np.concatenate([parts[0], silence(2), parts[1], silence(2), parts[2]])
    patient = Recognizer(ROOT / "intents", settings=Settings(pause_seconds=2))
    assert [(r.intent, r.slots) for r in accepted(patient, slow)] == [EXAMPLE_COMMAND]
    assert not accepted(Recognizer(ROOT / "intents"), slow)
