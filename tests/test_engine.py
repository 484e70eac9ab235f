"""The engine takes ideal phone scores to the right decision."""

import numpy as np
import pytest

from tests.helpers import ideal_scores
from uvplugin.acoustic.scores import AcousticScores, PhoneScores
from uvplugin.engine import Engine
from uvplugin.grammar.loader import load_intents
from uvplugin.model_bundle import ModelBundle
from uvplugin.vad.segmenter import Segment

INTENTS = """
intents:
  Fan: {data: [{sentences: ["turn {state} the fan"]}]}
  Heat: {data: [{sentences: ["set heat to {0..100:level}"]}]}
  Stop: {data: [{sentences: ["stop the music"]}]}
  KeepOn: {data: [{sentences: ["don't stop the music"]}]}
  UnlockDoor: {data: [{sentences: ["let the visitor in"]}]}
  Move: {data: [{sentences: ["(open|close) the {thing}", "is the {thing} open"]}]}
  Alarm: {confirm: false, data: [{sentences: ["disarm the alarm"]}]}
  Shed: {risk: normal, data: [{sentences: ["unlock the shed"]}]}
  Shop: {confirm: true, data: [{sentences: ["order more milk"]}]}
  Help: {urgent: true, data: [{sentences: ["help me"]}]}
lists:
  state: {values: [on, off]}
  thing: {values: [curtains, garage, {in: medicine box, risk: high}, {in: cat door, risk: low}]}
"""


@pytest.fixture(scope="module")
def engine(tmp_path_factory):
    (path := tmp_path_factory.mktemp("verify") / "intents.yaml").write_text(INTENTS)
    return Engine(load_intents([path]), ModelBundle())


@pytest.mark.parametrize(
    ("text", "decision", "reason", "intent"),
    [
        ("turn on the fan", "accept", None, "Fan"),
        ("", "reject", "no_speech", None),
        ("turn on the", "reject", "incomplete", None),
        ("what a lovely morning", "reject", "not_a_command", None),
        ("turn on the oven", "reject", "not_a_command", None),
        ("don't turn on the fan", "reject", "not_a_command", None),
        ("start the music", "reject", "not_a_command", None),
        ("lock the shed", "reject", "not_a_command", None),
        ("set heat to a hundred", "accept", None, "Heat"),
        ("set heat to two hundred", "reject", "not_a_command", None),
        ("set heat to a hundred and five", "reject", "not_a_command", None),
        ("turn turn on the fan", "reject", "not_a_command", None),
        ("the fan on turn", "reject", "not_a_command", None),
        ("she said turn on the fan", "reject", "not_a_command", None),
        ("turn on the fan tomorrow", "reject", "not_a_command", None),
        ("don't stop the music", "accept", None, "KeepOn"),
        ("let the visitor in", "ask", "needs_confirmation", "UnlockDoor"),
        ("open the garage", "ask", "needs_confirmation", "Move"),
        ("open the medicine box", "ask", "needs_confirmation", "Move"),
        ("order more milk", "ask", "needs_confirmation", "Shop"),
        ("open the curtains", "accept", None, "Move"),
        ("open the cat door", "accept", None, "Move"),
        ("close the garage", "accept", None, "Move"),
        ("is the garage open", "accept", None, "Move"),
        ("disarm the alarm", "accept", None, "Alarm"),
        ("unlock the shed", "accept", None, "Shed"),
        ("help me help me help me", "accept", None, "Help"),
        ("help help me", "accept", None, "Help"),
        ("don't help me", "ask", "needs_confirmation", "Help"),
        ("oh dear somebody help me i am on the floor", "ask", "needs_confirmation", "Help"),
    ],
)
def test_decisions(engine, text, decision, reason, intent):
    result = engine.recognize(AcousticScores(ideal_scores(text))).result
    assert (result.decision, result.reason) == (decision, reason)
    if intent:
        assert result.candidates[0].intent == intent
    if decision != "accept":
        assert (result.intent, result.slots, result.text) == (None, {}, "")


def test_between_on_and_off_it_asks_and_names_both(engine):
    on, off = ideal_scores("turn on the fan"), ideal_scores("turn off the fan")
    both = PhoneScores(*(np.logaddexp(a, b) - np.log(2) for a, b in zip(on, off, strict=True)))
    result = engine.recognize(AcousticScores(both)).result
    assert (result.decision, result.reason) == ("ask", "ambiguous")
    assert {c.slots["state"] for c in result.candidates[:2]} == {"on", "off"}


@pytest.mark.parametrize("cut", [{"cut_start": True}, {"cut_end": True}])
def test_words_at_a_cut_in_long_talk_are_no_command(engine, cut):
    recognition = engine.recognize(AcousticScores(ideal_scores("turn on the fan")), Segment(**cut))
    assert recognition.result.decision == "reject"
