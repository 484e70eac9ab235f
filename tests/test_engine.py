import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.helpers import ideal_scores, write_intents
from uvplugin.acoustic.scores import AcousticScores, PhoneScores
from uvplugin.confidence.features import COMMAND_CONTEXT, N_WORD_CONTEXT, measure
from uvplugin.confidence.ncm import TriphoneStatistics, soft_minimum
from uvplugin.confidence.verifier import Verifier
from uvplugin.decision.policy import bayes_decision
from uvplugin.decode.nbest import RIVAL_NATS, decode_nbest
from uvplugin.engine import Engine
from uvplugin.grammar.compiler import compile_grammar
from uvplugin.grammar.intents import RISKS
from uvplugin.grammar.loader import load_intents
from uvplugin.model import PACKAGED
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


def test_each_slot_has_its_own_confidence(tmp_path):
    lists = {"state": {"values": ["on", "off"]}, "name": {"values": ["fan", "television"]}}
    engine = Engine(
        load_intents([write_intents(tmp_path, ["turn {state} the {name}"], lists=lists)]),
        ModelBundle(),
    )
    on, off = ideal_scores("turn on the fan"), ideal_scores("turn off the fan")
    both = PhoneScores(*(np.logaddexp(a, b) - np.log(2) for a, b in zip(on, off, strict=True)))
    slots = engine.recognize(AcousticScores(both)).result.slot_confidence
    assert slots["state"] < 0.7 < 0.9 < slots["name"] <= 1


def test_a_word_cut_from_running_talk_is_less_of_a_command(tmp_path):
    engine = Engine(load_intents([write_intents(tmp_path, ["stop"])]), ModelBundle())
    alone = ideal_scores("stop")
    results = [
        engine.recognize(AcousticScores(s)).result
        for s in (alone, alone._replace(edges=-alone.edges))
    ]
    assert results[0].measures["log_odds"] > results[1].measures["log_odds"] + 1


@pytest.mark.parametrize("cut", [{"cut_start": True}, {"cut_end": True}])
def test_words_at_a_cut_in_long_talk_are_no_command(engine, cut):
    recognition = engine.recognize(AcousticScores(ideal_scores("turn on the fan")), Segment(**cut))
    assert recognition.result.decision == "reject"


def test_the_papers_three_measures(tmp_path):
    lists = {"x": {"values": ["cat", "cap"]}}
    grammar = compile_grammar(load_intents([write_intents(tmp_path, ["{x}"], lists=lists)]))
    scores = ideal_scores("cat")
    measures = measure(scores, decode_nbest(grammar, scores).hypotheses)
    gaps = np.array([0, 13, RIVAL_NATS, RIVAL_NATS])  # cat, cap, and two fillers
    np.testing.assert_allclose(measures.ranks.garbage, -gaps / 3, atol=1e-3)
    np.testing.assert_allclose(measures.ranks.naverage, (gaps.mean() - gaps) / 3, atol=1e-3)
    np.testing.assert_allclose(measures.ranks.nbest, gaps / gaps.sum(), atol=1e-3)
    assert measures.span == (10, 22)


def test_ncm_standardises_each_phone_by_its_neighbours():
    means, deviations = np.zeros((4, 4, 4, 1)), np.ones((4, 4, 4, 1))
    means[0, 1, 2], deviations[1, 2, 0] = 5, 4
    z = TriphoneStatistics(means, deviations).standardised(np.array([1, 2]), np.array([[6], [-8]]))
    assert z.tolist() == [[1], [-2]]
    assert soft_minimum(z, np.array([-1e-6, -50])) == pytest.approx([-0.5, -2], abs=0.02)


@given(st.data())
def test_worse_evidence_never_raises_confidence(data):
    verifier = Verifier(PACKAGED)
    evidence = {name: data.draw(st.floats(-5, 5)) for name in verifier.names}
    words = np.array(data.draw(st.lists(st.floats(-5, 5), min_size=39, max_size=39))).reshape(3, 13)
    worse_words = words - data.draw(st.floats(0, 100)) * (np.arange(13) >= N_WORD_CONTEXT)
    worse = {
        name: value - (0 if name in COMMAND_CONTEXT else data.draw(st.floats(0, 100)))
        for name, value in evidence.items()
    }
    gain = np.subtract(verifier.log_odds(worse, worse_words), verifier.log_odds(evidence, words))
    assert (gain <= 1e-3).all()  # the network computes in float32


def test_risk_sets_how_sure_it_must_be():
    def decisions(right):
        return [bayes_decision(right, 1 - right, risk, False) for risk in RISKS]

    assert decisions(0.99) == ["accept", "accept", "accept"]
    assert decisions(0.8) == ["accept", "accept", "ask"]
    assert decisions(0.4) == ["accept", "ask", "ask"]
    assert decisions(0.1) == ["reject", "reject", "reject"]
    assert bayes_decision(0.1, 0.9, "low", True) == "ask"
