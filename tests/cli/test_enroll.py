"""`uvplugin enroll` stores good takes, and leaves the user's files whole."""

import os
import pty
import stat
import subprocess
import sys

import numpy as np
import pytest
import soundfile
from hypothesis import given, settings
from hypothesis import strategies as st

from tests.helpers import ROOT, json_lines, uvplugin, virtual_microphone, write_intents
from tests.voices import FIRST, KITCHEN, LIGHTS, SECOND, SET_THE, SPEECH, again, write_takes
from uvplugin import InputError, Recognizer
from uvplugin.cli import main
from uvplugin.enrolled.files import Phrase
from uvplugin.grammar.loader import load_intents


@pytest.fixture
def enroll(tmp_path, capsys, monkeypatch):
    """Runs the command on tmp_path/intents, which is not there yet."""
    monkeypatch.chdir(tmp_path)

    def run(*args, intents="intents"):
        status = main(["enroll", *map(str, args), "--intents", str(intents)])
        return status, *capsys.readouterr()

    return run


def heard(intents, sound):
    result = Recognizer(intents).recognize(again(sound, 9))
    return result.intent, result.slots


def test_imported_takes_are_trimmed_and_work_at_once(enroll, tmp_path):
    files = write_takes(tmp_path, "a", np.pad(FIRST, 40_000))
    assert enroll("Dim", "--slot", "level=0", *files)[::2] == (0, "")
    assert heard("intents", FIRST) == ("Dim", {"level": 0})
    [listed] = json_lines(enroll("--list", "--json")[1])
    assert (listed["intent"], listed["slots"], len(listed["takes"])) == ("Dim", {"level": 0}, 3)
    assert all(0.9 < soundfile.info(take).duration < 1.7 for take in listed["takes"])


def test_beside_a_single_file_which_is_left_as_it_is(enroll, tmp_path):
    before = (path := write_intents(tmp_path, ["hello there"])).read_bytes()
    assert enroll("Do", *write_takes(tmp_path, "a", FIRST), intents=path)[0] == 0
    assert (heard(path, FIRST), heard(tmp_path, FIRST), path.read_bytes()) == (("Do", {}),) * 2 + (
        before,
    )


def test_adding_and_removing_takes_keeps_the_users_edits(enroll, tmp_path):
    files = write_takes(tmp_path, "a", FIRST, (1, 2, 3, 4))
    assert "give at least 3 takes" in enroll("Do", files[0])[2]
    own = tmp_path / "intents/voice/Do.yaml"
    own.write_text(edited := own.read_text().replace("    data:", "    confirm: true\n    data:"))
    assert "4 takes" in enroll("Do", *files)[1]  # the first is not kept twice
    assert "3 takes" in enroll("Do", "--remove", 2)[1]
    assert own.read_text() == edited
    assert Recognizer("intents").recognize(again(FIRST, 9)).reason == "needs_confirmation"
    for absent in (2, 0):
        status, _, problem = enroll("Do", "--remove", absent)
        assert (status, f"no take {absent}" in problem) == (1, True)
    assert "had been edited" in enroll("Do", "--remove")[2]
    [kept] = own.parent.iterdir()
    assert (kept.read_text(), enroll("--list")) == (edited, (0, "", ""))


def test_removing_a_phrase_leaves_nothing_of_it(enroll, tmp_path):
    enroll("Do", *write_takes(tmp_path, "a", FIRST))
    enroll("Do", "--text", "another way", *write_takes(tmp_path, "b", SECOND))
    assert heard("intents", FIRST) == heard("intents", SECOND) == ("Do", {})
    assert enroll("Do", "--remove") == (0, "Do: removed\n", "")
    assert (heard("intents", FIRST)[0], heard("intents", SECOND)[0]) == (None, "Do")
    assert len(list((tmp_path / "intents/voice").iterdir())) == 2


def test_bad_takes_are_named_and_the_good_ones_kept(enroll, tmp_path):
    good = write_takes(tmp_path, "a", FIRST)
    soundfile.write("loud.wav", np.clip(again(FIRST, 4) * 8, -1, 1) / 2, 16000)
    others = write_takes(tmp_path, "quiet", FIRST * 0, [1]) + write_takes(
        tmp_path, "b", SECOND, [1]
    )
    status, summary, problems = enroll("Do", *good, "loud.wav", *others, "absent.wav")
    assert (status, "5 takes" in summary) == (1, True)
    expected = [
        "4 is clipped",
        "quiet1.wav: silent",
        "absent.wav: No such",
        "5 is unlike the others",
    ]
    assert all(part in line for part, line in zip(expected, problems.splitlines(), strict=True))


def test_it_says_when_a_phrase_sounds_like_another_command(enroll, tmp_path):
    (tmp_path / "intents").mkdir()
    write_intents(tmp_path / "intents", ["kitchen lights"])
    assert enroll("First", *write_takes(tmp_path, "a", FIRST))[2] == ""
    assert "sounds like First" in enroll("Twin", *write_takes(tmp_path, "b", FIRST, (4, 5, 6)))[2]
    typed = write_takes(tmp_path, "c", np.concatenate([KITCHEN, LIGHTS]))
    assert enroll("Do", *typed)[2] == ""
    enroll("Do", "--remove")
    assert "sounds like Do ('kitchen lights')" in enroll("Other", *typed)[2]


def test_a_name_close_to_an_intents_is_pointed_out(enroll, tmp_path):
    enroll("CallForHelp", *write_takes(tmp_path, "a", FIRST))
    assert (
        "did you mean CallForHelp?" in enroll("CallForHlp", *write_takes(tmp_path, "b", SECOND))[2]
    )


def test_a_list_value(enroll, tmp_path):
    files = write_takes(tmp_path, "a", FIRST)
    assert "no sentence uses" in enroll("Ngozi", *files, "--in-list", "area")[2]
    write_intents(tmp_path / "intents", ["set the {area} lights"])
    assert heard("intents", np.concatenate([SET_THE, FIRST, LIGHTS])) == ("Do", {"area": "Ngozi"})
    write_intents(tmp_path / "intents", name="n.yaml", lists={"n": {"range": {"from": 1, "to": 2}}})
    assert "is a range" in enroll("Two", *files, "--in-list", "n")[2]


@pytest.mark.parametrize(
    "args",
    [[], ["Do", "--takes", "0"], ["Do", "--slot", "x"], ["Do", "--in-list", "a", "--text", "b"]],
)
def test_wrong_usage(enroll, tmp_path, args):
    with pytest.raises(SystemExit, match="2"):
        enroll(*args)
    assert not list(tmp_path.iterdir())


@settings(max_examples=25)
@given(
    st.text(st.characters(categories=["L", "N", "P", "S"]), min_size=1)
    | st.sampled_from(["../x", "on", "a: [b", "开灯", "12"])
)
def test_any_name_stays_text_inside_the_voice_folder(tmp_path_factory, name):
    folder = tmp_path_factory.mktemp("names")
    take = Phrase(folder, name, {"slot": name}).add(FIRST)
    [block] = load_intents([folder]).blocks
    assert (block.intent.name, block.slots) == (name, {"slot": name})
    assert take.resolve().parent.parent == folder.resolve() / "voice"


def test_a_quick_failure_is_one_line(tmp_path):
    done = uvplugin("enroll", "Do", "absent.wav", "--intents", ".", cwd=tmp_path)
    assert (done.returncode, len(done.stderr.splitlines())) == (1, 1)


def test_control_characters_are_refused(enroll):
    assert "without control characters" in enroll("a\x85b", "a.wav")[2]


@pytest.mark.parametrize("n_writes", [0, 1, 2])
def test_a_failure_at_any_write_leaves_whole_files_that_load(tmp_path, monkeypatch, n_writes):
    write_intents(tmp_path, ["hello there"])
    phrase, allowed = Phrase(tmp_path, "Own"), iter(range(n_writes))

    def fsync(descriptor):
        if stat.S_ISREG(os.fstat(descriptor).st_mode) and next(allowed, None) is None:
            raise OSError(28, "No space left on device")

    with monkeypatch.context() as patch, pytest.raises(InputError, match="No space"):
        patch.setattr(os, "fsync", fsync)
        for number in (1, 2):
            phrase.add(again(FIRST, number))
    assert (len(phrase.takes), list(tmp_path.rglob(".*"))) == (min(n_writes, 1), [])
    assert ("Own" in Recognizer(tmp_path).intents) == (n_writes == 2)
    for number in (1, 2):
        phrase.add(again(FIRST, number))
    assert (len(phrase.takes), heard(tmp_path, FIRST)) == (2, ("Own", {}))


def record(tmp_path, n_said, **options):
    said = [np.pad(again(FIRST, number), (0, 24_000)) for number in range(n_said)]
    env = virtual_microphone(tmp_path, np.concatenate([*said, np.zeros(50 * 16000)]))
    command = [sys.executable, "-m", "uvplugin", "enroll", "Do", "--intents", tmp_path]
    return subprocess.Popen(command, env=env, stdout=subprocess.DEVNULL, **options)


def test_the_microphone_with_prompts_and_a_meter(tmp_path):
    terminal, device = pty.openpty()
    with record(tmp_path, 3, stderr=device) as process, os.fdopen(terminal, "rb", 0) as screen:
        os.close(device)
        shown = b""
        with pytest.raises(OSError):  # how a terminal says that the program has gone
            while True:
                shown += screen.read(4096)
    assert (process.returncode, heard(tmp_path, FIRST)) == (0, ("Do", {}))
    assert b"Say 'Do' (3 of 3)" in shown
    assert b"\r[####################" in shown


def test_a_recording_that_stops_early_keeps_its_takes(tmp_path):
    process = record(tmp_path, 2, stderr=subprocess.PIPE)
    assert (process.communicate(timeout=120)[1].count(b"silent"), process.returncode) == (3, 1)
    assert (len(Phrase(tmp_path, "Do").takes), heard(tmp_path, FIRST)) == (2, ("Do", {}))
    assert Recognizer([tmp_path, ROOT / "intents"]).recognize(SPEECH).accepted
