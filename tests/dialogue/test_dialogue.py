"""Questions and answers, from ideal phone scores."""

import itertools

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.helpers import ideal_scores, spoken, uvplugin
from tests.voices import FIRST, SECOND, again, write_takes
from uvplugin import Recognizer
from uvplugin.acoustic.scores import AcousticScores, PhoneScores
from uvplugin.dialogue.dialogue import Act, Dialogue
from uvplugin.dialogue.host_speech import HostSpeech
from uvplugin.dialogue.live_stream import LiveStream, TimedRecognition

INTENTS = """
intents:
  Fan: {data: [{sentences: ["turn {state} the fan"]}]}
  Unlock: {data: [{sentences: ["unlock the {door} door"]}]}
  Order: {confirm: true, question: "Really? Say yes", data: [{sentences: ["order {1..30:n} eggs"]}]}
  Help: {urgent: true, data: [{sentences: ["help me"]}]}
  Here: {data: [{sentences: ["lights in here"], requires_context: {area: {slot: true}}}]}
  One: {data: [{sentences: ["good night"]}]}
  Other: {data: [{sentences: ["good night"]}]}
lists: {state: {values: [on, off]}, door: {values: [front, back]}}
skip_words: [please]
"""
UNLOCK, ASKED = "please unlock the front door", "Unlock the front door?"
ON_OR_OFF = "turn on the fan/turn off the fan"
DISTRESS, URGENT = "oh dear somebody help me i am on the floor", "Is it urgent?"
TALK = "what a lovely morning it is for a walk"


@pytest.fixture(scope="module")
def recognizer(tmp_path_factory):
    (path := tmp_path_factory.mktemp("dialogue") / "intents.yaml").write_text(INTENTS)
    return Recognizer(path)


def converse(recognizer, said, area=None, gap_s=3):
    """A text with a slash lies between two; a number is so many seconds of silence."""
    dialogue, now, actions = Dialogue(recognizer, HostSpeech(), 6), 0, []
    for one in said:
        now += gap_s if isinstance(one, str) else one
        actions += dialogue.expire(now)
        if isinstance(one, str):
            scores = list(map(ideal_scores, one.split("/")))
            mixed = (
                np.logaddexp.reduce(field) - np.log(len(scores), dtype="f")
                for field in zip(*scores, strict=True)
            )
            recognition = recognizer.engine.recognize(AcousticScores(PhoneScores(*mixed)))
            actions += dialogue.respond([TimedRecognition(recognition, now, now, now)], area, now)
    return [
        " ".join(
            [action.recognition.result.intent, *map(str, action.recognition.result.slots.values())]
        )
        if isinstance(action, Act)
        else action.text
        for action in actions
    ]


@pytest.mark.parametrize(
    ("said", "actions"),
    [
        ([UNLOCK, "yes", "yes"], [ASKED, "Unlock front"]),
        ([UNLOCK, "no", "yes"], [ASKED]),
        ([UNLOCK, 9, "yes"], [ASKED]),
        ([UNLOCK, "don't do it", "yes"], [ASKED]),
        ([UNLOCK, "yes i saw him on sunday", "yes"], [ASKED]),
        ([UNLOCK, "turn on the fan", "yes"], [ASKED, "Fan on"]),
        ([UNLOCK, "unlock the back door", "yes"], [ASKED, "Unlock the back door?", "Unlock back"]),
        ([UNLOCK, "help me", "yes"], [ASKED, "Help"]),
        (["yes", UNLOCK], [ASKED]),
        # Our own prompt, whole or in part.
        ([UNLOCK, "unlock the front door", 9], [ASKED]),
        ([UNLOCK, "front door", "yes"], [ASKED, "Unlock front"]),
        ([ON_OR_OFF, "on or off", "off"], ["On or off?", "Fan off"]),
        ([ON_OR_OFF, "or off", 9], ["On or off?"]),
        ([DISTRESS, "is it urgent", "no", 9], [URGENT]),
        # Choices.
        ([ON_OR_OFF, "on"], ["On or off?", "Fan on"]),
        ([ON_OR_OFF, "yes", "on"], ["On or off?"]),
        (["good night", "yes"], ["That has two meanings."]),
        # Urgent commands that are no calls for help.
        ([DISTRESS, 9], [URGENT, "Help"]),
        ([DISTRESS, "yes", 9], [URGENT, "Help"]),
        ([DISTRESS, "oh", 9], [URGENT, "Help"]),
        ([DISTRESS, "turn on the fan", 9], [URGENT, "Fan on"]),
        ([DISTRESS, DISTRESS, 9], [URGENT, "Help"]),
        ([DISTRESS, TALK, 9], [URGENT, "Nobody has been called."]),
        ([DISTRESS, TALK, 9, DISTRESS], [URGENT, "Nobody has been called.", "Help"]),
        ([DISTRESS, "no", DISTRESS], [URGENT, URGENT]),
        (["lights in here"], ["I don't know which room you are in."]),
    ],
)
def test_dialogues(recognizer, said, actions):
    found = converse(recognizer, said)
    assert [text.replace("Off or on", "On or off") for text in found] == actions


def test_here_is_the_area_given(recognizer):
    assert converse(recognizer, ["lights in here"], "Attic") == ["Here Attic"]


def test_a_word_of_the_question_is_no_answer_while_it_may_be_playing(recognizer):
    assert converse(recognizer, [ON_OR_OFF, "off", 20], gap_s=0.5)[1:] == []
    assert converse(recognizer, ["order twenty eggs", "yes", 20], gap_s=0.5) == ["Really? Say yes"]
    assert converse(recognizer, ["order twenty eggs", "yes"]) == ["Really? Say yes", "Order 20"]
    assert converse(recognizer, [UNLOCK, "yes"], gap_s=0.5) == [ASKED, "Unlock front"]


def test_a_late_echo_of_a_dropped_question_is_not_run(recognizer):
    found = converse(recognizer, [ON_OR_OFF, TALK, "turn on the fan"], gap_s=1)
    assert found[1:] == ["Turn on the fan?"]


def test_a_choice_outranks_the_same_word_for_no(tmp_path):
    (path := tmp_path / "a.yaml").write_text(INTENTS.replace("[on, off]", "[drop, stop]"))
    found = converse(Recognizer(path), ["turn drop the fan/turn stop the fan", "stop"])
    assert found in (["Drop or stop?", "Fan stop"], ["Stop or drop?", "Fan stop"])


def test_a_choice_does_not_stand_for_confirmation(tmp_path):
    (path := tmp_path / "a.yaml").write_text(INTENTS.replace("Fan: {", "Fan: {confirm: true, "))
    found = converse(Recognizer(path), ["turn on the fan/turn off the fan", "off", "yes"])
    assert found[-2:] == ["Turn off the fan?", "Fan off"]


@given(
    st.lists(
        st.sampled_from([UNLOCK, "yes", "no", TALK, "turn on the fan", "help me", 9]), max_size=7
    )
)
def test_a_door_opens_only_on_a_yes_straight_after_its_question(recognizer, said):
    n_pairs = sum(pair == (UNLOCK, "yes") for pair in itertools.pairwise(said))
    assert converse(recognizer, said).count("Unlock front") <= n_pairs


def test_answers_can_be_enrolled_and_are_no_commands(tmp_path):
    (path := tmp_path / "a.yaml").write_text(INTENTS)
    for name, sound in (("AnswerYes", FIRST), ("AnswerNo", SECOND)):
        done = uvplugin(
            "enroll", "--intents", path, name, *write_takes(tmp_path, name, sound), cwd=tmp_path
        )
        assert (done.returncode, done.stderr) == (0, b"")
    recognizer = Recognizer(path)
    assert recognizer.recognize(again(FIRST, 7)).decision == "reject"

    def acts(*answers):
        live, dialogue = (
            LiveStream(recognizer, speech := HostSpeech()),
            Dialogue(recognizer, speech, 9),
        )
        clips = [
            spoken("unlock the front door"),
            *(np.pad(again(a, 7), (0, 16000)) for a in answers),
        ]
        heard = live.accept(np.concatenate(clips)) + live.finish()
        return [Act in map(type, dialogue.respond([one], None, one.decided)) for one in heard]

    assert (acts(FIRST), acts(SECOND, FIRST)) == ([False, True], [False] * 3)


def test_speech_beside_lost_audio_is_not_recognized(recognizer):
    live, fan = LiveStream(recognizer, HostSpeech()), spoken("turn on the fan")
    heard = (
        live.accept(fan[:-28_000]) + live.interrupt() + live.accept(fan[8000:]) + live.accept(fan)
    )
    assert [one.recognition.result.intent for one in heard] == ["Fan"]
