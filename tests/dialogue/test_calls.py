"""Once a call for help is heard, only a clear no stops it (from ideal phone scores)."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.helpers import recognition_of, write_intents
from uvplugin import InputError, Recognizer
from uvplugin.dialogue.dialogue import Act, Dialogue
from uvplugin.dialogue.echo import is_echo
from uvplugin.dialogue.host_speech import HostSpeech
from uvplugin.dialogue.live_stream import TimedRecognition

INTENTS = """
intents:
  CallForHelp: {data: {sentences: [help me, call for help, i can't get up, call nine one one]}}
  Fire:
    call: true
    data: {sentences: the house is on fire, requires_context: {area: {slot: true}}}
  CancelHelp: {confirm: false, data: {sentences: cancel the call for help}}
  Fan: {data: {sentences: turn on the fan}}
  Unlock: {data: {sentences: unlock the front door}}
  LetIn: {urgent: true, data: {sentences: unlock the back door}}
"""
DISTRESS, URGENT, NOBODY = "oh dear somebody help me", "Is it urgent?", "Nobody has been called."
TALK = "the committee will meet again on thursday"
CLEAR, DOUBTFUL, CONFIRMED = "CallForHelp", "CallForHelp doubtful", "CallForHelp confirmed"
REPEAT = "CallForHelp confirmed repeat"


@pytest.fixture(scope="module")
def recognizer(tmp_path_factory):
    (path := tmp_path_factory.mktemp("calls") / "intents.yaml").write_text(INTENTS)
    return Recognizer(path)


def converse(recognizer, said, speech=None, now=0):
    """Texts come 3 s apart, or as a number before them says. A list is one recording."""
    dialogue, actions, gap_s = (
        Dialogue(recognizer, speech or HostSpeech(), 6, is_stream=True),
        [],
        3,
    )
    for one in said:
        if not isinstance(one, str | list):
            gap_s = one
            continue
        now, gap_s, texts = now + gap_s, 3, [one] if isinstance(one, str) else one
        actions += dialogue.expire(now)
        actions += dialogue.respond(
            [TimedRecognition(recognition_of(recognizer, t), now, now, now) for t in texts],
            None,
            now,
        )
    return [described(action) for action in actions + dialogue.expire(now + 100)]


def described(action):
    if not isinstance(action, Act):
        return action.text
    flags = [name[3:] for name in Act._fields[1:] if getattr(action, name)]
    return " ".join([action.recognition.result.intent, *flags])


@pytest.mark.parametrize(
    ("answer", "actions"),
    [
        *(([no], [NOBODY]) for no in ("no", "cancel", "no thank you", "no it's not")),
        (["oh", "no"], [NOBODY]),
        (["is it urgent", "no"], [NOBODY]),
        *(([text], [DOUBTFUL]) for text in ("oh", "stop", "no no", "never mind", TALK)),
        ([], [DOUBTFUL]),
        (["no i am not able to reach the phone"], [DOUBTFUL]),
        (["no", 1, "i am not able to reach the phone"], [DOUBTFUL]),
        ([["no", "oh"]], [DOUBTFUL]),
        ([TALK, "no"], [DOUBTFUL]),
        ([9, "no"], [DOUBTFUL]),
        (["no i can't get up"], [CONFIRMED]),
        (["no", 1, "i can't get up"], [CONFIRMED]),
        *(([yes], [CONFIRMED]) for yes in ("yes", "yes it is please hurry", DISTRESS, "help me")),
        (["turn on the fan"], [DOUBTFUL, "Fan"]),
        ([["yes", "turn on the fan"]], [CONFIRMED, "Fan"]),
        (["unlock the front door", "no"], [DOUBTFUL, "Unlock the front door?"]),
        (["the house is on fire"], [DOUBTFUL, "Fire"]),
        ([TALK, "help me"], [DOUBTFUL, REPEAT]),
        ([9, "help me"], [DOUBTFUL, CLEAR]),
        (["no", DISTRESS], [NOBODY, URGENT, DOUBTFUL]),
    ],
)
def test_answers_to_a_doubtful_call(recognizer, answer, actions):
    assert converse(recognizer, [DISTRESS, *answer]) == [URGENT, *actions]


@pytest.mark.parametrize(
    ("said", "actions"),
    [
        (["help me", "no"], [CLEAR]),
        (["help me", "i can't get up", DISTRESS], [CLEAR, REPEAT, REPEAT]),
        (["help me", 20, "help me"], [CLEAR, CLEAR]),
        (["help me"] * 22, [CLEAR, *[REPEAT] * 19, CLEAR, REPEAT]),
        ([[DISTRESS, "turn on the fan"]], [DOUBTFUL, "Fan"]),
        (["unlock the front door", "help me", "yes"], ["Unlock the front door?", CLEAR]),
        (
            ["unlock the front door", ["yes", DISTRESS]],
            ["Unlock the front door?", URGENT, DOUBTFUL],
        ),
        (["the house is on fire"], ["Fire"]),  # although its room is unknown
        (["cancel the call for help"], ["Cancel the call for help?"]),
        (["cancel the call for help"] * 2, ["Cancel the call for help?"]),
        (
            ["cancel the call for help", "yes"],
            ["Cancel the call for help?", "CancelHelp confirmed"],
        ),
        # Urgency opens no door, on silence or on being repeated.
        (["unlock the back door"] * 2, ["Unlock the back door?"]),
        (["unlock the back door", "yes"], ["Unlock the back door?", "LetIn confirmed"]),
    ],
)
def test_calls_among_other_speech(recognizer, said, actions):
    assert converse(recognizer, said) == actions


@given(st.lists(st.sampled_from(["no", "yes", "oh", "stop", TALK, "unlock the front door", 1, 9])))
def test_whatever_follows_a_call_it_is_sent_once_or_the_answer_was_no(recognizer, said):
    actions = converse(recognizer, [DISTRESS, *said[:6]])
    first = next((one for one in said if isinstance(one, str) and one not in ("oh", "stop")), None)
    assert sum(one in (DOUBTFUL, CONFIRMED, NOBODY) for one in actions) == 1
    assert first == "no" or NOBODY not in actions


def test_a_word_that_is_being_spoken_in_any_room_is_no_answer(recognizer, monkeypatch):
    monkeypatch.setattr("time.monotonic", lambda: 4)
    (speech := HostSpeech()).expect("hall", "There is no such device. Say yes to go on.")
    assert converse(recognizer, [DISTRESS, "no"], speech) == [URGENT, DOUBTFUL]
    assert converse(recognizer, ["unlock the front door", "yes"], speech)[1:] == []
    assert converse(recognizer, [DISTRESS, "no"], speech, now=20) == [URGENT, NOBODY]


@pytest.mark.parametrize(
    ("call", "text", "is_held"),
    [
        ("call for help", "I have called for help.", True),
        ("help me", "“Help me!” she cried 救命", True),
        ("help me", "She held me close", True),
        ("call nine one one", "In an emergency, call 911.", True),
        ("i can't get up", "I have called for help.", False),
        ("help me", "How can I help you?", False),
        ("help me", "", False),
    ],
)
def test_a_call_is_an_echo_only_of_a_text_that_holds_it(recognizer, call, text, is_held):
    assert is_echo(recognition_of(recognizer, call), [text], recognizer.engine) == is_held


@pytest.mark.parametrize(
    ("text", "is_held"),
    [("You are able to call for help.", False), ("If you fall, call for help.", True)],
)
def test_a_call_after_quiet_can_only_be_the_start_of_a_clause(recognizer, text, is_held):
    call, engine = recognition_of(recognizer, "call for help"), recognizer.engine
    assert (is_echo(call, [text], engine), is_echo(call, [text], engine, True)) == (True, is_held)


def test_our_report_is_known_by_its_sound_too(recognizer):
    call = recognition_of(recognizer, DISTRESS)
    report = call._replace(evidence=recognition_of(recognizer, "i have called for help").evidence)
    assert [is_echo(one, [], recognizer.engine) for one in (report, call)] == [True, False]


def test_which_intents_are_calls(tmp_path):
    def flags(name, **keys):
        path = write_intents(tmp_path, intents={name: {**keys, "data": {"sentences": "help me"}}})
        intent = Recognizer(path).engine.intent_set.intents[name]
        return bool(intent.call), bool(intent.urgent)

    assert flags("CallForHelp") == flags("Nurse", call=True) == (True, True)
    assert (
        flags("CallForHelp", call=False, urgent=True) == flags("Halt", urgent=True) == (False, True)
    )
    assert flags("CallForHelp", urgent=False) == (False, False)
    with pytest.raises(InputError, match="a call for help is urgent"):
        flags("Nurse", call=True, urgent=False)
