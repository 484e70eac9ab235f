"""Contexts switch intents on and off while the recogniser runs."""

import time

import pytest

from tests.helpers import recognition_of
from tests.voices import FIRST, again, write_takes
from uvplugin import Recognizer

INTENTS = """
intents:
  StopMusic: {data: {sentences: stop}}
  LampOn: {data: {sentences: turn on the lamp}}
  LampUp: {group: dimmer, data: {sentences: turn up the lamp}}
  StopAlarm: {group: alarm, data: {sentences: stop}}
  Snooze: {group: alarm, data: {sentences: snooze}}
  Help: {urgent: true, data: {sentences: help me}}
groups: {alarm: off}
"""
TEXTS = ("stop", "turn on the lamp", "turn up the lamp", "snooze", "help me")
USUAL = ["StopMusic", "LampOn", "LampUp", None, "Help"]


@pytest.fixture
def recognizer(tmp_path):
    (tmp_path / "a.yaml").write_text(INTENTS)
    return Recognizer(tmp_path)


def heard(recognizer):
    return [recognition_of(recognizer, text).result.intent for text in TEXTS]


def test_only_and_restore(recognizer):
    assert heard(recognizer) == USUAL
    recognizer.contexts.only("alarm")
    recognizer.reload()
    assert heard(recognizer) == ["StopAlarm", None, None, "Snooze", "Help"]
    recognizer.contexts.restore()
    assert heard(recognizer) == USUAL


def test_a_command_that_is_off_does_not_pass_for_its_neighbour(recognizer):
    recognizer.contexts.disable("dimmer")
    assert recognition_of(recognizer, "turn up the lamp").result.decision == "reject"
    recognizer.contexts.enable("dimmer")
    assert heard(recognizer) == USUAL


def test_only_can_run_out(recognizer):
    recognizer.contexts.only(seconds=1000)
    assert heard(recognizer) == [None, None, None, None, "Help"]
    recognizer.contexts.only(seconds=0.01)
    time.sleep(0.02)
    assert heard(recognizer) == USUAL


@pytest.mark.parametrize(
    "request_",
    [
        {},
        [],
        {"on": "alarm"},
        {"only": [7]},
        {"only": "alarm", "seconds": -1},
        {"enable": "alarm", "seconds": 1},
        {"enable": "alarm", "disable": "alarn"},
    ],
)
def test_a_bad_request_changes_nothing(recognizer, request_):
    with pytest.raises(ValueError, match="expected"):
        recognizer.contexts.apply(request_)
    assert recognizer.contexts.active == {"default", "dimmer"}


def test_recordings_follow_contexts(tmp_path, recognizer):
    takes = write_takes(tmp_path, "take", FIRST)
    (tmp_path / "b.yaml").write_text(f"intents: {{Snooze: {{data: {{recordings: {takes}}}}}}}")
    recognizer.reload()
    assert recognizer.recognize(again(FIRST, 7)).decision == "reject"
    recognizer.contexts.enable("alarm")
    assert recognizer.recognize(again(FIRST, 7)).intent == "Snooze"
