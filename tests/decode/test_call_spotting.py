"""A call for help is heard where it is said as one, and not where it is mentioned."""

import pytest

from tests.helpers import ROOT, recognition_of, write_intents
from uvplugin import Recognizer


@pytest.fixture(scope="module")
def starter():
    return Recognizer(ROOT / "intents")


def urgent(folder, sentences, settings=None, **keys):
    intents = {"Do": {"urgent": True, **keys, "data": [{"sentences": sentences}]}}
    return Recognizer(write_intents(folder, intents=intents), settings=settings)


@pytest.mark.parametrize(
    "text",
    [
        "help",
        "fire",
        "emergency",
        "i need an ambulance",
        "ring nine nine nine",
        "call triple zero",
        "i can't move",
        "my chest hurts",
        "i'm choking",
        "help i've fallen",
    ],
)
def test_a_starter_call_by_itself_is_accepted(starter, text):
    recognition = recognition_of(starter, text)
    assert recognition.is_call and recognition.result.accepted


@pytest.mark.parametrize(
    "text",
    [
        "i fell down the stairs and my hip hurts",
        "call an ambulance and tell my daughter",
        "i need a doctor right now",
        "oh god i can't breathe",
        "i think i'm having a stroke",
        "help i'm locked in the toilet",
        "the water is rising please help with the door",
        "stop that and get help",
        "margaret call an ambulance",
        "thanks for your help but i can't get up",
    ],
)
def test_a_call_among_other_words_gets_through(starter, text):
    assert recognition_of(starter, text).is_call


@pytest.mark.parametrize(
    "text",
    [
        "thanks for your help",
        "i don't need help",
        "no need to call a doctor",
        "happy to help",
        "does that help",
        "let me help",
        "it's not an emergency",
        "did you cancel the call for help",
        "did you call the doctor",
        "i have called for help",
        "they had to call an ambulance",
        "these glasses help me read",
        "help yourself to some cake",
        "fire safety matters",
        "i fell asleep",
    ],
)
def test_a_mention_is_no_call(starter, text):
    assert not recognition_of(starter, text).is_call


@pytest.mark.parametrize(
    ("text", "intent"),
    [
        ("cancel the call for help", "CancelHelp"),
        ("i don't need help any more", "CancelHelp"),
        ("help has arrived", "HelpArrived"),
        ("help is here", "HelpArrived"),
        ("the ambulance is here", "HelpArrived"),
    ],
)
def test_the_end_of_a_call_is_asked_about_and_is_no_call(starter, text, intent):
    recognition = recognition_of(starter, text)
    assert (recognition.result.decision, recognition.commands[0].intent.name) == ("ask", intent)


@pytest.mark.parametrize("is_call", [False, True])
def test_only_a_call_must_open_a_clause(tmp_path, is_call):
    recognition = recognition_of(
        urgent(tmp_path, ["help me"], call=is_call), "she came to help me today"
    )
    assert recognition.is_urgent != is_call
