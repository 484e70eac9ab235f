"""Recorded phrases are recognised beside typed commands."""

import os
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
import soundfile
from hypothesis import given, settings
from hypothesis import strategies as st

from tests.helpers import EXAMPLE_COMMAND, ROOT, ideal_scores, write_intents
from tests.voices import (
    FIRST,
    KITCHEN,
    LIGHTS,
    SECOND,
    SET_THE,
    SPEECH,
    TO_FORTY_PERCENT,
    again,
    sung,
    write_takes,
)
from uvplugin import InputError, Recognizer
from uvplugin.enrolled.pronunciation import learn_pronunciations


def recorded(folder, sounds, options=(), **sections):
    intents = {
        name: {"data": [{"recordings": write_takes(folder, name, sound)}], **dict(options)}
        for name, sound in sounds.items()
    }
    return write_intents(folder, intents=intents, **sections)


def say(*parts):
    return again(np.concatenate(parts), 9)


@pytest.fixture(scope="module")
def recognizer(tmp_path_factory):
    path = recorded(tmp_path_factory.mktemp("own"), {"First": FIRST, "Second": SECOND})
    return Recognizer([path, ROOT / "intents"])


def test_recorded_and_typed_commands_work_side_by_side(recognizer):
    first, second, typed = map(recognizer.recognize, [say(FIRST), say(SECOND), SPEECH])
    assert (first.intent, first.text, second.intent) == ("First", "First", "Second")
    assert (typed.intent, typed.slots) == EXAMPLE_COMMAND
    assert [first.start_s, first.end_s] == pytest.approx([0.5, 0.5 + len(FIRST) / 16000], abs=0.15)
    assert {"ncm", "nbest", "garbage", "naverage", "log_odds"} <= set(first.measures)


@pytest.mark.parametrize(
    "parts",
    [
        [FIRST[::-1]],
        [SECOND[:9000]],
        [LIGHTS, FIRST],
        [FIRST, KITCHEN],
        [FIRST] * 2,
    ],
    ids=["other speech", "beginning", "a word before", "a word after", "twice"],
)
def test_what_is_not_the_whole_phrase_is_rejected(recognizer, parts):
    assert recognizer.recognize(say(*parts)).decision == "reject"


def test_the_end_of_a_phrase_is_not_acted_on(recognizer):
    assert not recognizer.recognize(say(SECOND[9000:])).accepted


@settings(max_examples=5)
@given(st.lists(st.integers(0, 29_000), max_size=20))
def test_a_stream_cut_anywhere_gives_the_clips_result(recognizer, cuts):
    said = say(FIRST)
    assert list(recognizer.listen(np.split(said, sorted(cuts)))) == [recognizer.recognize(said)]


@pytest.mark.parametrize(
    ("said", "turned"),
    [
        ("lock the door", "unlock the door"),
        ("luck the door", "un luck the door"),  # in another accent
        ("turn on the fan", "turn off the fan"),
        ("fifteen minutes", "fifty minutes"),
        ("call me", "don't call me"),
    ],
)
def test_a_decoy_leads_when_the_phrase_is_turned_around(said, turned):
    learned = learn_pronunciations([ideal_scores(said)] * 3)
    right, wrong = ideal_scores(said).ctc, ideal_scores(turned).ctc
    assert learned.garbage_gap(right) < 1 < 10 < learned.decoy_gap(right)
    assert learned.decoy_gap(wrong) < 1 < 10 < learned.garbage_gap(wrong)


def test_no_decoy_is_kept_that_a_take_could_be():
    on, off = ideal_scores("turn on"), ideal_scores("turn off")
    assert learn_pronunciations([on, on, off]).decoy_gap(off.ctc) > 10


def test_a_word_that_differs_in_tone_alone_is_another_word(tmp_path):
    rising, falling = sung(130, 220), sung(220, 130)
    recognizer = Recognizer(recorded(tmp_path, {"Rising": rising}))
    assert recognizer.recognize(say(sung(140, 230))).intent == "Rising"
    assert not recognizer.recognize(say(falling)).accepted
    both = Recognizer(recorded(tmp_path, {"Rising": rising, "Falling": falling}))
    assert [both.recognize(say(s)).intent for s in (rising, falling)] == ["Rising", "Falling"]


def test_a_call_for_help_gets_through_in_any_tone_repeated_or_among_other_words(tmp_path):
    sounds = {"Help": FIRST, "Moan": sung(130, 220)}
    recognizer = Recognizer(recorded(tmp_path, sounds, {"urgent": True}))
    assert recognizer.recognize(say(sung(220, 130))).intent == "Moan"
    assert recognizer.recognize(say(FIRST, np.zeros(3000), FIRST)).intent == "Help"
    inside = recognizer.recognize(say(SET_THE, KITCHEN, FIRST, TO_FORTY_PERCENT))
    assert (inside.decision, inside.candidates[0].intent) == ("ask", "Help")
    assert recognizer.recognize(SPEECH).decision == "reject"


def test_skip_words_may_go_with_a_recording(tmp_path):
    recognizer = Recognizer(recorded(tmp_path, {"Do": FIRST}, skip_words=["kitchen"]))
    assert recognizer.recognize(say(KITCHEN, FIRST)).text == "kitchen Do"
    assert not recognizer.recognize(say(LIGHTS, FIRST)).accepted


def test_one_sound_under_two_meanings_is_asked_about(tmp_path):
    result = Recognizer(recorded(tmp_path, {"A": FIRST, "B": FIRST})).recognize(say(FIRST))
    assert (result.decision, result.reason) == ("ask", "ambiguous")
    assert {candidate.intent for candidate in result.candidates} == {"A", "B"}


def test_an_intent_with_both_forms_pools_them(tmp_path):
    said, takes = np.concatenate([KITCHEN, LIGHTS]), write_takes(tmp_path, "a", FIRST[::-1])
    forms = [{"sentences": ["kitchen lights"]}, {"recordings": takes}]
    typed, own, both = (
        Recognizer(write_intents(tmp_path, intents={"Do": {"data": data}})).recognize(say(said))
        for data in (forms[:1], forms[1:], [forms[0] | forms[1]])
    )
    assert [candidate.intent for candidate in both.candidates] == ["Do"]
    pooled = np.logaddexp(typed.measures["log_odds"], own.measures["log_odds"])
    assert both.measures["log_odds"] == pytest.approx(pooled, abs=0.01)


@pytest.mark.parametrize(
    ("name", "more"), [("UnlockDoor", {}), ("Entry", {"sentences": ["open the front door"]})]
)
def test_a_recording_that_lets_someone_in_is_asked_about(tmp_path, name, more):
    data = [{"recordings": write_takes(tmp_path, "a", FIRST)}, *filter(None, [more])]
    result = Recognizer(write_intents(tmp_path, intents={name: {"data": data}})).recognize(
        say(FIRST)
    )
    assert (result.decision, result.reason) == ("ask", "needs_confirmation")


def test_a_recorded_list_value_in_a_typed_sentence(tmp_path):
    values = [
        "kitchen",
        {"out": "Ngozi's room", "recordings": write_takes(tmp_path, "a", FIRST)},
        {"in": "pantry", "recordings": write_takes(tmp_path, "b", SECOND)},
    ]
    sentences = ["set the {area} lights to forty percent"]
    recognizer = Recognizer(write_intents(tmp_path, sentences, lists={"area": {"values": values}}))

    def with_name(name):
        return recognizer.recognize(say(SET_THE, name, LIGHTS, TO_FORTY_PERCENT))

    found = [with_name(name).slots for name in (KITCHEN, FIRST, SECOND, sung(130, 220))]
    assert found == [{"area": "kitchen"}, {"area": "Ngozi's room"}, {"area": "pantry"}, {}]
    assert with_name(FIRST).text == "set the Ngozi's room lights to forty percent"
    assert recognizer.recognize(say(FIRST)).decision == "reject"


def test_the_takes_pauses_set_the_patience(tmp_path):
    slow = np.concatenate([FIRST, np.zeros(28_000), SECOND])
    recognizer = Recognizer(recorded(tmp_path, {"Slow": slow}))
    for pause in (4000, 34_000):
        heard = recognizer.listen([say(FIRST, np.zeros(pause), SECOND)])
        assert [result.intent for result in heard] == ["Slow"]
    assert recognizer.recognize(say(FIRST)).reason == "incomplete"


def test_a_take_of_something_else_does_not_let_that_through(tmp_path):
    takes = write_takes(tmp_path, "a", FIRST, (1, 2)) + write_takes(tmp_path, "b", SECOND, (3,))
    recognizer = Recognizer(
        write_intents(tmp_path, intents={"Do": {"data": {"recordings": takes}}})
    )
    assert [recognizer.recognize(say(sound)).intent for sound in (FIRST, SECOND)] == ["Do", None]


def test_takes_may_be_relative_a_folder_and_in_any_language(tmp_path):
    (tmp_path / "mine").mkdir()
    write_takes(tmp_path / "mine", "a", FIRST)
    (tmp_path / "mine" / "notes.txt").write_text("not a take")
    (path := tmp_path / "zh.yaml").write_text(
        "language: zh\nintents: {Do: {data: [{recordings: mine, text: 开灯, slots: {to: 1}}]}}",
        "utf-8",
    )
    result = Recognizer(path).recognize(say(FIRST))
    assert (result.intent, result.slots, result.text) == ("Do", {"to": 1}, "开灯")


@pytest.mark.parametrize(
    ("entry", "message"),
    [
        ("recordings: [absent.wav]", "absent.wav does not exist"),
        ("recordings: []", "expected an audio file"),
        ("recordings: [quiet.wav]", "quiet.wav: silent"),
        ("recordings: [long.wav]", "long.wav: too long; expected one phrase in at most 30 s"),
        ("recordings: [talk.wav]", "talk.wav: too long; expected one phrase of at most 10 s"),
        ("recordings: [a.yaml]", "a.yaml: not audio"),
        ("{sentences: hello, text: hi}", "expected 'text' only beside 'recordings'"),
        ("{sentences: hi, lists: {x: {values: [recordings: talk.wav]}}}", "expected the key 'out'"),
    ],
)
def test_a_bad_recording_is_named_with_its_line(tmp_path, entry, message):
    soundfile.write(tmp_path / "quiet.wav", again(np.zeros(9000), 1), 16000)
    soundfile.write(tmp_path / "long.wav", np.zeros(31 * 16000), 16000)
    soundfile.write(tmp_path / "talk.wav", np.tile(SPEECH, 5), 16000)
    (path := tmp_path / "a.yaml").write_text(f"intents:\n  Do:\n    data:\n      - {entry}")
    with pytest.raises(InputError, match=f"a.yaml:4: .*{message}"):
        Recognizer(path)


def test_too_many_phrases_are_refused_before_any_is_trained(tmp_path):
    (tmp_path / "a.wav").touch()
    data = [{"recordings": "a.wav", "slots": {"n": n}} for n in range(501)]
    with pytest.raises(InputError, match="at most 500 recorded phrases"):
        Recognizer(write_intents(tmp_path, intents={"Do": {"data": data}}))


def test_the_cache_spares_training_follows_content_and_may_be_damaged(tmp_path):
    path, cache = recorded(tmp_path, {"Do": FIRST}), tmp_path / "cache"
    soundfile.write(clip := tmp_path / "clip.wav", say(FIRST), 16000)

    def start(cache=cache):
        script = (
            "import sys, uvplugin; result = uvplugin.Recognizer(sys.argv[1]).recognize(sys.argv[2])"
            "; print('hmmlearn' in sys.modules, result.intent, result.confidence)"
        )
        env = os.environ | {"XDG_CACHE_HOME": str(cache)}
        return subprocess.check_output([sys.executable, "-c", script, path, clip], env=env).split()

    trained, *result = start()
    assert (trained, result[0], start()) == (b"True", b"Do", [b"False", *result])
    [entry] = Path(cache).glob("*/words/*.npz")
    entry.write_bytes(entry.read_bytes()[:500])
    assert start() == start(cache=clip) == [b"True", *result]  # no folder can be made in a file
    recorded(tmp_path, {"Do": SECOND})
    assert start()[:2] == [b"True", b"None"]
