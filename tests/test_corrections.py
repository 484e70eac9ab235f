import json

import numpy as np
import pytest
import soundfile

from tests.helpers import json_lines, write_intents
from tests.voices import FIRST, KITCHEN, LIGHTS, SECOND, SPEECH, again, sung, write_takes
from uvplugin import InputError, Recognizer
from uvplugin.cli import main
from uvplugin.verify import shifts

# FIRST with one sound changed.
NEARLY = np.concatenate([FIRST[:6000], sung(200, 200)[3000:4200], FIRST[7200:]])


@pytest.fixture
def intents(tmp_path):
    data = [{"recordings": write_takes(tmp_path, "a", FIRST)}]
    return write_intents(tmp_path, intents={"Do": {"data": data}})


def log_odds(recognizer, sound):
    return recognizer.recognize(sound).measures["log_odds"]


def test_no_command_stops_its_like_lasts_and_can_be_undone(intents):
    recognizer, later = Recognizer(intents), again(NEARLY, 8)
    before, stream = recognizer.recognize(later), recognizer.stream()
    correction = recognizer.correct(again(NEARLY, 7), None)
    assert (before.intent, (stream.accept(later) + stream.finish())[0].intent) == ("Do", None)
    for taught in (recognizer, Recognizer(intents), Recognizer(intents.parent)):
        assert [taught.recognize(s).intent for s in (later, again(FIRST, 9))] == [None, "Do"]
        assert taught.corrections() == [correction]
    recognizer.undo(correction.id)
    assert (recognizer.recognize(later), list(correction.clip.parent.iterdir())) == (before, [])


def test_only_the_utterance_that_mattered_is_kept(intents):
    recognizer = Recognizer(intents)
    talk = np.concatenate([SPEECH, np.zeros(20_000, np.float32), again(NEARLY, 7)])
    assert soundfile.info(recognizer.correct(talk, None).clip).duration < 1.6
    assert not recognizer.recognize(talk).accepted
    with pytest.raises(InputError, match="the clip: too long"):
        recognizer.correct(np.tile(talk, 6), None)


def test_was_this_command_lets_its_like_through(tmp_path):
    data = [{"recordings": write_takes(tmp_path, "a", sung(130, 220))}]
    recognizer = Recognizer(write_intents(tmp_path, intents={"Do": {"data": data}}))
    assert not recognizer.recognize(again(sung(220, 130), 9)).accepted
    for number in (6, 7):
        recognizer.correct(again(sung(220, 130), number), "Do")
    found = [
        recognizer.recognize(again(s, 9)).intent for s in (sung(220, 130), sung(130, 220), FIRST)
    ]
    assert found == ["Do", "Do", None]


def test_no_corrections_make_the_enrolled_takes_fail(intents):
    recognizer, takes = Recognizer(intents), sorted(intents.parent.glob("a?.wav"))
    hissing = [again(FIRST, n) + again(FIRST * 0, n) * 3 * n for n in range(4, 8)]
    for clip in (*takes, *hissing):
        recognizer.correct(clip, None)
    for clip in (SECOND, SPEECH, KITCHEN, sung(130, 220)):
        recognizer.correct(again(clip, 1), "Do")
    assert [recognizer.recognize(take).intent for take in takes] == ["Do"] * 3
    assert not recognizer.recognize(again(SECOND, 9)).accepted


def test_a_take_labelled_as_its_twin_stays_what_it_was_enrolled_as(tmp_path):
    sounds = {"Do": FIRST, "Twin": NEARLY}
    takes = {name: write_takes(tmp_path, name, sound) for name, sound in sounds.items()}
    intents = {name: {"data": [{"recordings": files}]} for name, files in takes.items()}
    recognizer = Recognizer(write_intents(tmp_path, intents=intents))
    for take in takes["Do"]:
        recognizer.correct(take, "Twin")
    assert [recognizer.recognize(take).intent for take in takes["Do"]] == ["Do"] * 3


@pytest.mark.parametrize(
    ("options", "sentence", "label", "moved"),
    [
        ({}, "kitchen lights", None, -shifts.MOST_DOWN),
        ({"urgent": True}, "kitchen lights", None, -shifts.MOST_DOWN_URGENT),
        ({}, "kitchen lights", "Do", 0),
        ({}, "chicken bites", "Do", shifts.MOST_UP),
        ({"risk": "high"}, "chicken bites", "Do", 0),
    ],
)
def test_a_typed_command_moves_within_bounds(tmp_path, options, sentence, label, moved):
    intents = {"Do": {"data": [{"sentences": [sentence]}], **options}}
    recognizer = Recognizer(write_intents(tmp_path, intents=intents))
    said = [again(np.concatenate([KITCHEN, LIGHTS]), number) for number in range(3)]
    before = log_odds(recognizer, said[0])
    for clip in said:
        recognizer.correct(clip, label)
    assert log_odds(recognizer, said[0]) - before == pytest.approx(moved, abs=0.01)


def test_version_1_opens(intents):
    (folder := intents.parent / "intents.voice" / "corrections.d").mkdir(parents=True)
    soundfile.write(folder / "0a1b2c3d.wav", again(NEARLY, 7), 16000)
    (label := folder / "0a1b2c3d.correction.json").write_text(
        '{"version": 1, "intent": null, "slots": {}, "time": "2027-01-01T09:00:00.000+00:00"}'
    )
    assert not Recognizer(intents).recognize(again(NEARLY, 8)).accepted
    label.write_text(json.dumps(json.loads(label.read_text()) | {"intent": "SinceDeleted"}))
    assert Recognizer(intents).corrections()[0].intent == "SinceDeleted"
    assert Recognizer(intents).recognize(again(NEARLY, 8)).accepted


def test_the_command(intents, capsys, monkeypatch):
    monkeypatch.chdir(intents.parent)
    soundfile.write("clip.wav", again(NEARLY, 7), 16000)

    def correct(*args):
        return main(["correct", *args, "--intents", str(intents)]), *capsys.readouterr()

    assert "expected 'Do'" in correct("clip.wav", "--was", "Doo")[2]
    assert (
        correct("clip.wav", "--was", "Do")[::2]
        == correct("clip.wav", "--no-command")[::2]
        == (0, "")
    )
    [only] = json_lines(correct("--list", "--json")[1])  # the second label replaced the first
    assert only["intent"] is None
    assert "was no command" in correct("--undo", only["id"])[1]
    assert (correct("--list")[1], correct("--undo", only["id"])[0]) == ("", 1)
    assert "cannot safely move that far" in correct("a1.wav", "--no-command")[2]
    with pytest.raises(SystemExit, match="2"):
        correct("--no-command")
