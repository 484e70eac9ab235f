"""What holds of `decide` in every situation, on evidence from ideal phone scores."""

import math
import pickle

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.helpers import recognition_of
from uvplugin import Recognizer
from uvplugin.decision.costs import PROMPT_SHARES, RISK_SHARES
from uvplugin.decision.policy import answered, decide, placed, revised
from uvplugin.decision.recognition import Situation
from uvplugin.decision.thresholds import Thresholds

INTENTS = """
intents:
  Fan: {data: [{sentences: ["turn {state} the fan"]}]}
  Unlock: {risk: high, data: [{sentences: ["unlock the front door"]}]}
  Stop: {urgent: true, data: [{sentences: ["stop the wheelchair"]}]}
  Help:
    call: true
    data: [{sentences: ["help me"], requires_context: {area: {slot: true}}}]
  Lights: {data: [{sentences: ["dim the lights"], requires_context: {area: {slot: true}}}]}
lists: {state: {values: [on, off]}}
"""
# Each with the decision and the check that it gets by itself.
SENTENCES = {
    "ordinary": ("turn on the fan", "accept", "passed"),
    "high risk": ("unlock the front door", "ask", "confirm"),
    "urgent": ("stop the wheelchair", "accept", "passed"),
    "call": ("help me", "accept", "passed"),
    "spotted call": ("oh dear somebody help me i am on the floor", "ask", "spotted"),
    "needs an area": ("dim the lights", "accept", "passed"),
    "rejected": ("turn on the oven", "reject", "other_speech"),
}
CALLS = ["call", "spotted call"]
RANK = {"reject": 0, "ask": 1, "accept": 2}

ANSWERS = st.sampled_from(["choice", "yes"])
THRESHOLD_KEYS = st.sampled_from([(name, "long") for name in RISK_SHARES | PROMPT_SHARES])
FACTS = {
    "thresholds": st.dictionaries(THRESHOLD_KEYS, st.floats(-5, 30)).map(Thresholds),
    "awake_to": st.sampled_from([-math.inf, math.inf]) | st.integers(0, 200),
    "used_to": st.integers(0, 200),
    "is_placed": st.booleans(),
    "area": st.sampled_from([None, "hall"]),
    "has_two_commands": st.booleans(),
    "may_be_echo": st.booleans(),
    "answer": st.none() | ANSWERS,
    "decided_s": st.floats(0, 100),
}


def situations(*without):
    """Any of the other facts may be left at its default, so that one seldom hides the rest."""
    optional = {name: values for name, values in FACTS.items() if name not in without}
    return st.fixed_dictionaries({}, optional=optional).map(lambda facts: Situation(**facts))


each_sentence = pytest.mark.parametrize("name", SENTENCES)


@pytest.fixture(scope="module")
def recognitions(tmp_path_factory):
    (path := tmp_path_factory.mktemp("policy") / "intents.yaml").write_text(INTENTS)
    recognizer = Recognizer(path)
    return {name: recognition_of(recognizer, text) for name, (text, *_) in SENTENCES.items()}


def test_the_sentences_and_the_facts_cover_what_they_are_meant_to(recognitions):
    found = {name: (one.result.decision, one.check) for name, one in recognitions.items()}
    assert found == {name: expected[1:] for name, expected in SENTENCES.items()}
    assert FACTS.keys() == set(Situation._fields)


@each_sentence
@given(situation=situations())
def test_deciding_again_with_the_same_facts_gives_the_same(recognitions, name, situation):
    for first in (recognitions[name], decide(recognitions[name].evidence, situation)):
        again = revised(first)
        assert (again.result, again.check) == (first.result, first.check)


@each_sentence
@given(situation=situations("answer"))
def test_no_fact_but_an_answer_raises_a_decision(recognitions, name, situation):
    def rank(situation):
        return RANK[decide(recognitions[name].evidence, situation).result.decision]

    assert rank(situation) <= rank(Situation())
    for fact in sorted(FACTS.keys() - {"area"}):  # which is a part of ``is_placed``
        without = situation._replace(**{fact: Situation._field_defaults[fact]})
        assert rank(situation) <= rank(without), fact


@each_sentence
@given(situation=situations("answer"), answer=ANSWERS)
def test_an_answer_never_revives_a_rejection(recognitions, name, situation, answer):
    before = decide(recognitions[name].evidence, situation)
    assert revised(before, answer=answer).is_rejected == before.is_rejected
    if before.commands:
        after = answered(before, 1.0, 0 if answer == "choice" else None)
        assert after.is_rejected == before.is_rejected


@given(situation=situations("answer", "thresholds", "awake_to", "used_to"))
def test_a_high_risk_still_asks_after_a_choice_and_is_accepted_on_a_yes(recognitions, situation):
    chosen = answered(decide(recognitions["high risk"].evidence, situation), 1.0, choice=0)
    assert (chosen.result.decision, chosen.result.reason) == ("ask", "needs_confirmation")
    confirmed = answered(chosen, 1.0).result
    assert (confirmed.decision, confirmed.intent) == ("accept", "Unlock")


@each_sentence
@given(situation=situations("awake_to"))
def test_only_urgent_commands_need_no_wake_phrase(recognitions, name, situation):
    awake = decide(recognitions[name].evidence, situation)
    asleep = revised(awake, awake_to=-math.inf)
    if name in ("urgent", *CALLS):
        assert asleep.result == awake.result
    else:
        assert asleep.is_rejected and (awake.is_rejected or asleep.check == "asleep")


@pytest.mark.parametrize("name", CALLS)
@given(situation=situations("is_placed"))
def test_a_call_is_never_refused_for_want_of_an_area(recognitions, name, situation):
    call = decide(recognitions[name].evidence, situation)
    assert recognitions[name].commands[0].placed(None) is None
    assert placed(call, None).result.decision == call.result.decision


def test_another_command_is_incomplete_without_its_area(recognitions):
    nowhere, here = (placed(recognitions["needs an area"], area) for area in (None, "hall"))
    assert (nowhere.result.reason, nowhere.check) == ("incomplete", "area")
    assert here.result.slots == {"area": "hall"}


@each_sentence
@given(situation=situations())
def test_the_command_is_filled_in_only_on_accept(recognitions, name, situation):
    result = decide(recognitions[name].evidence, situation).result
    filled = result.intent, result.slots, result.text
    if result.accepted:
        first = result.candidates[0]
        assert filled == (first.intent, first.slots, first.text)
    else:
        assert filled == (None, {}, "")


def snapshot(evidence):
    """A copy of its values, without the intents files that its commands point to."""
    best, commands, *odds = evidence.posterior
    said = [(one.text, one.slots, one.context, one.area) for one in (best.command, *commands)]
    return pickle.dumps(evidence.scores), repr(
        [evidence.segment, evidence[3:], best[1:], said, odds]
    )


@each_sentence
@given(situation=situations())
def test_the_evidence_is_not_changed(recognitions, name, situation):
    before = snapshot(evidence := recognitions[name].evidence)
    recognition = decide(evidence, situation)
    for one in (recognition, placed(recognition, "hall"), answered(recognition, 1.0)):
        for said in (one.result, *one.result.candidates):
            said.slots["added"] = said.slots.get("added", 0) + 1  # as a host might
    assert recognition.evidence is evidence
    assert snapshot(evidence) == before
