"""Corrections are stored, learned from within bounds, and can be undone."""

import json
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
import soundfile

from benchmarks.mixing import levelled
from tests.helpers import json_lines, over, spoken, talk, write_intents
from tests.support.programs import eventually
from tests.voices import FIRST, KITCHEN, LIGHTS, SECOND, SPEECH, again, sung, write_takes
from uvplugin import InputError, Recognizer
from uvplugin.adaptation import bias
from uvplugin.cli import main
from uvplugin.config import Config
from uvplugin.service.reloading import ReloadingRecognizer
from uvplugin.studio.studio import Studio
from uvplugin.util.health import Health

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
    clip = np.concatenate([SPEECH, np.zeros(20_000, np.float32), again(NEARLY, 7)])
    assert soundfile.info(recognizer.correct(clip, None).clip).duration < 1.6
    assert not recognizer.recognize(clip).accepted
    with pytest.raises(InputError, match="the clip: too long"):
        recognizer.correct(np.tile(clip, 6), None)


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
        ({}, "kitchen lights", None, -bias.MOST_DOWN),
        ({"urgent": True}, "kitchen lights", None, -bias.MOST_DOWN_URGENT),
        ({}, "kitchen lights", "Do", 0),
        ({}, "chicken bites", "Do", bias.MOST_UP),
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


HERE = {"requires_context": {"area": {"slot": True}}, "slots": {"state": "on"}}
MUMBLED = again(np.concatenate([KITCHEN, LIGHTS]), 0)  # for "chicken bites"


@pytest.fixture
def here(tmp_path):
    return write_intents(
        tmp_path, intents={"Do": {"data": [{"sentences": "chicken bites", **HERE}]}}
    )


@pytest.mark.parametrize(
    ("area", "slots", "moved"),
    [
        ("hall", None, bias.MOST_UP),
        ("hall", {"state": "on"}, bias.MOST_UP),
        ("hall", {"state": "On", "area": "Hall"}, bias.MOST_UP),
        (None, None, bias.MOST_UP),
        (None, {"state": "on", "area": "hall"}, bias.MOST_UP),
        ("hall", {"state": "on", "area": "porch"}, -1),
        ("hall", {"state": "off", "area": "hall"}, -1),
    ],
)
def test_a_slot_from_the_context_is_part_of_the_same_command(here, area, slots, moved):
    before = log_odds(Recognizer(here), MUMBLED)
    Recognizer(here, area=area).correct(MUMBLED, "Do", slots)
    change = log_odds(Recognizer(here, area="attic"), MUMBLED) - before
    assert change == pytest.approx(moved, abs=0.01) if moved > 0 else change <= 0


def test_a_stored_label_with_the_heard_area_raises_its_command(here):
    recognizer = Recognizer(here, area="hall")
    before = log_odds(recognizer, MUMBLED)
    recognizer.correct(MUMBLED, "Do").label_file.write_text(
        '{"version": 1, "intent": "Do", "slots": {"area": "hall", "state": "on"}, "time": "2027"}'
    )
    assert log_odds(Recognizer(here), MUMBLED) > before + 1


def test_a_slot_from_a_values_context_too(tmp_path):
    data = {"sentences": "chicken {food}", "requires_context": {"kind": {"slot": True}}}
    lists = {"food": {"values": [{"in": "bites", "context": {"kind": "snack"}}]}}
    recognizer = Recognizer(write_intents(tmp_path, intents={"Do": {"data": data}}, lists=lists))
    before = log_odds(recognizer, MUMBLED)
    assert recognizer.correct(MUMBLED, "Do").slots == {"food": "bites", "kind": "snack"}
    assert log_odds(recognizer, MUMBLED) > before + 1


def test_an_enrolled_phrase_that_needs_an_area_learns_too(tmp_path, capsys):
    data = [{"recordings": write_takes(tmp_path, "a", FIRST), **HERE}]
    path = write_intents(tmp_path, intents={"Do": {"data": data}})
    [clip], later = write_takes(tmp_path, "b", NEARLY, [7]), again(NEARLY, 8)
    before = log_odds(Recognizer(path), later)
    (config := tmp_path / "config.yaml").write_text(f"{{intents: {path}, area: hall}}")
    assert (
        main(["correct", clip, "--was", "Do", "--slot", "state=on", "--config", str(config)]) == 0
    )
    assert capsys.readouterr().err == ""
    assert log_odds(Recognizer(path), later) > before


@pytest.mark.parametrize("area", ["hall", None])
@pytest.mark.parametrize("was", [0, "Do", "chicken bites"])
def test_so_it_is_in_the_studio(here, area, was):
    soundfile.write(clip := here.with_name("clip.wav"), MUMBLED, 16000)
    studio = Studio(Config(intents=(here,), area=area), str(clip))
    eventually(lambda: not studio.listening.is_on)
    before = log_odds(studio.recognizer, MUMBLED)
    studio.correct(1, was)
    assert log_odds(studio.recognizer, MUMBLED) > before + 1
    studio.close()


@pytest.mark.parametrize(
    ("file", "content", "message"),
    [
        ("label_file", b"", "correction.json: damaged"),
        ("label_file", b'{"version": 1', "correction.json: damaged"),
        ("label_file", b"\xff\0\xfe", "correction.json: damaged"),
        ("label_file", b'{"version": 2}', "correction.json: written by a later uvplugin"),
        ("clip", b"RIFF", "wav: not audio"),
        ("clip", None, "wav: No such file"),
    ],
)
def test_a_damaged_correction_is_reported_alone_and_can_be_undone(
    intents, capsys, caplog, file, content, message
):
    recognizer = Recognizer(intents)
    good, bad = (recognizer.correct(again(sound, 7), None) for sound in (NEARLY, SECOND))
    path = getattr(bad, file)
    path.unlink() if content is None else path.write_bytes(content)
    assert not Recognizer(intents).recognize(again(NEARLY, 8)).accepted
    assert message in caplog.text and f"--undo {bad.id}" in caplog.text
    live = ReloadingRecognizer([intents], None, health := Health())
    assert not live.recognize(again(NEARLY, 8)).accepted
    assert message in health.report["problems"]["corrections"]
    assert main(["correct", "--list", "--intents", str(intents)]) == 0
    listed = {line[:8]: message in line for line in capsys.readouterr().out.splitlines()}
    assert listed == {good.id: False, bad.id: True}
    assert main(["correct", "--undo", bad.id, "--intents", str(intents)]) == 0
    assert set(good.clip.parent.iterdir()) == {good.clip, good.label_file}
    eventually(lambda: health.summary == "ok")
    live.close()


def killed(n_files, *args):
    """The program, up to the moment at which it would give this many files their names."""
    script = f"""
import itertools, os, pathlib, sys
from uvplugin.cli import main
count, replace = itertools.count(1), pathlib.Path.replace
def dying(path, to):
    if ".voice" in str(to) and next(count) == {n_files}:
        os.kill(os.getpid(), 9)
    return replace(path, to)
pathlib.Path.replace = dying
main(sys.argv[1:])
"""
    assert subprocess.run([sys.executable, "-c", script, *args]).returncode == -9


@pytest.mark.parametrize(
    ("n_files", "first", "then"),
    [
        (1, "enroll New a1.wav", "enroll New --remove"),
        (2, "enroll New a1.wav", "enroll New --remove"),
        (3, "enroll New a1.wav a2.wav", "enroll New --remove"),
        (1, "enroll New a1.wav", "enroll --list"),
        (1, "correct a1.wav --was Do", "correct --list"),
        (2, "correct a1.wav --was Do", "correct --list"),
    ],
)
def test_no_sound_outlives_a_kill(intents, monkeypatch, n_files, first, then):
    def left():
        return [path for path in Path("intents.voice").rglob("*") if path.is_file()]

    monkeypatch.chdir(intents.parent)
    killed(n_files, *first.split(), "--intents", intents)
    assert left()
    assert (main([*then.split(), "--intents", str(intents)]), left()) == (0, [])


def television(seconds, *said):
    """As loud as what is said over it, 7 s in."""
    sound = levelled(talk(seconds))
    return (over(sound, *said, 7) if said else sound).astype(np.float32)


@pytest.mark.parametrize(
    ("intent", "seconds"), [("Help", 16), ("Help", 45), ("Fan", 16), ("Own", 16), ("Own", 9)]
)
def test_a_command_is_found_in_a_long_clip(tmp_path, intent, seconds):
    intents = {
        "Help": {"urgent": True, "data": {"sentences": "help me"}},
        "Fan": {"data": {"sentences": "turn on the {name}"}},
        "Own": {"data": {"recordings": write_takes(tmp_path, "a", KITCHEN)}},
    }
    lists = {"name": {"values": ["fan", "lights"]}}
    recognizer = Recognizer(write_intents(tmp_path, intents=intents, lists=lists))
    said = {"Help": spoken("help me"), "Fan": spoken("turn on the fan"), "Own": KITCHEN}[intent]
    correction = recognizer.correct(television(seconds, said), intent)
    assert correction.slots == ({"name": "fan"} if intent == "Fan" else {})
    assert soundfile.info(correction.clip).duration < 2
    assert recognizer.recognize(correction.clip).candidates[0].intent == intent
    with pytest.raises(InputError, match="found none; give its start and end"):
        recognizer.correct(television(16), intent)


def test_a_start_and_an_end_say_where_to_look(intents, capsys):
    soundfile.write(clip := intents.with_name("tv.wav"), television(310), 16000)

    def correct(*args):
        command = ["correct", str(clip), "--no-command", "--json", "--intents", str(intents)]
        return main([*command, *args]), *capsys.readouterr()

    [kept] = json_lines(correct("--start", "305", "--end", "307")[1])
    assert 1.5 < soundfile.info(kept["clip"]).duration <= 2
    assert "over 300 s" in correct()[2]
    assert "it ends at 310.0 s" in correct("--start", "311")[2]
    for wrong in (["--start", "3", "--end", "2"], ["--start=-1"], ["--end", "nan"], ["--end", "0"]):
        assert "an end after it" in correct(*wrong)[2]
