"""A call for help is heard where it is said as one, and not where it is mentioned."""

import numpy as np
import pytest

from benchmarks.mixing import levelled, trimmed
from tests.helpers import ROOT, judged, over, spoken, talk, write_intents
from uvplugin import Recognizer, Settings
from uvplugin.decision.policy import budget_allows
from uvplugin.decision.thresholds import CommandClass, FalseAlarm, Thresholds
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
    recognition = judged(starter, text)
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
    assert judged(starter, text).is_call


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
    assert not judged(starter, text).is_call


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
    recognition = judged(starter, text)
    assert (recognition.result.decision, recognition.commands[0].intent.name) == ("ask", intent)


@pytest.mark.parametrize("is_call", [False, True])
def test_a_list_of_one_sentence_is_spotted_and_repeated(tmp_path, is_call):
    recognizer = urgent(tmp_path, ["help me"], call=is_call)
    assert judged(recognizer, DISTRESS).result.decision == "ask"
    assert [recognition.result.decision for recognition in heard(recognizer, spoken(DISTRESS))] == [
        "ask"
    ]
    assert judged(recognizer, "help me help me help me").result.accepted


@pytest.mark.parametrize("is_call", [False, True])
def test_only_a_call_must_open_a_clause(tmp_path, is_call):
    recognition = judged(urgent(tmp_path, ["help me"], call=is_call), "she came to help me today")
    assert recognition.is_urgent != is_call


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


def test_a_question_about_a_call_needs_more_than_one_about_another_urgent_command():
    def needed(prompt):
        kind = CommandClass("low", prompt, "long")
        hits = [FalseAlarm(kind, log_odds, 5) for log_odds in np.linspace(-4, 2, 20)]
        return Thresholds.within(0.1, hits).needed[prompt, "long"]

    assert needed("spotted call") > needed("spotted") + 1


@pytest.mark.parametrize(
    ("prompt", "form", "allowed"),
    [
        ("call", "long", ["reject", "ask", "accept", "accept"]),
        ("call", "brief", ["reject", "ask", "ask", "accept"]),
        ("call", "terse", ["reject", "reject", "ask", "accept"]),
        ("spotted call", "long", ["reject", "reject", "ask", "ask"]),
    ],
)
def test_calls_have_thresholds_even_if_nothing_in_the_bank_comes_near(prompt, form, allowed):
    kind = CommandClass("low", prompt, form)
    assert [budget_allows(Thresholds(), kind, log_odds) for log_odds in (-2, 1.5, 4, 7)] == allowed
