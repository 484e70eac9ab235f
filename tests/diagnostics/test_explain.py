"""`uvplugin explain` and `uvplugin evaluate --report`."""

import os
import pty
import subprocess
import sys

import matplotlib.image
import numpy as np
import pytest
import soundfile

from tests.helpers import EXAMPLE, ROOT, json_lines, recognition_of, spoken, uvplugin, write_intents
from tests.voices import FIRST, again, write_takes
from uvplugin import Recognizer, Settings
from uvplugin.diagnostics.explanation import explain
from uvplugin.diagnostics.picture import picture

INTENTS = ("--intents", ROOT / "intents")


def test_explain_gives_the_words_and_phones_in_time_and_a_picture(tmp_path):
    [found] = json_lines(uvplugin("explain", EXAMPLE, *INTENTS, "--json", cwd=tmp_path).stdout)
    [plain] = json_lines(uvplugin("recognize", EXAMPLE, *INTENTS, "--json", cwd=tmp_path).stdout)
    assert found.items() >= plain.items()
    words, phones = found["words"], found["phones"]
    assert " ".join(word["text"] for word in words) == found["text"]
    assert (words[0]["start_s"], phones[-1]["end_s"]) == (found["start_s"], found["end_s"])
    assert [phone["text"] for phone in phones[:3]] == ["S", "EH", "T"]
    assert abs(np.median([phone["score"] for phone in phones])) < 1
    assert matplotlib.image.imread(tmp_path / "kitchen-lights.explain.png").std() > 0.1


def test_the_weakest_phone_is_in_the_word_that_differs(tmp_path):
    recognizer = Recognizer(write_intents(tmp_path, ["set the kitchen locks to forty percent"]))
    recognition = recognizer.recognition([soundfile.read(EXAMPLE)[0]])
    assert '"locks"' in explain(recognition, recognizer.engine.bundle.verifier.statistics).lines[-1]


@pytest.mark.parametrize(
    ("text", "check"),
    [
        ("turn on the fan", "passed"),
        ("unlock the door", "confirm"),
        ("turn on", "unfinished"),
        ("start the hall", "rival"),
        ("oh dear help me up", "spotted"),
        ("", "silence"),
    ],
)
def test_the_check_that_decided(tmp_path, text, check):
    intents = {
        "Do": {"data": [{"sentences": ["turn on the fan", "unlock the door", "start the {x}"]}]},
        "Help": {"urgent": True, "data": [{"sentences": ["help me"]}]},
    }
    path = write_intents(tmp_path, intents=intents, lists={"x": {"values": ["hall", "haul"]}})
    assert recognition_of(Recognizer(path), text).check == check


def test_the_budget_and_the_wake_phrase_are_named(tmp_path):
    strict = Settings(false_accepts_per_hour=1e-9)
    assert (
        recognition_of(Recognizer(write_intents(tmp_path, ["that"]), settings=strict), "that").check
        == "budget"
    )
    asleep = Recognizer(
        write_intents(tmp_path, ["turn on the fan"]), settings=Settings(wake="hey you")
    )
    assert asleep.recognition([spoken("turn on the fan")]).check == "asleep"


def test_recordings_silence_and_odd_names_can_be_drawn(tmp_path):
    data = [{"recordings": write_takes(tmp_path, "take", FIRST), "text": r"$\oops{ 灯 $"}]
    recognizer = Recognizer(write_intents(tmp_path, intents={"$x^$": {"data": data}}))
    for samples, check in [(again(FIRST, 9), "passed"), (np.zeros(50, np.float32), "silence")]:
        recognition = recognizer.recognition([samples])
        explanation = explain(recognition, recognizer.engine.bundle.verifier.statistics)
        assert (recognition.check, picture(samples, recognition.result, explanation)[1:4]) == (
            check,
            b"PNG",
        )


def test_a_long_clip_is_refused(tmp_path):
    soundfile.write(tmp_path / "long.wav", np.zeros(16000 * 31), 16000)
    done = uvplugin("explain", "long.wav", *INTENTS, cwd=tmp_path)
    assert (done.returncode, b"long.wav: too long" in done.stderr) == (1, True)


def test_a_report_cannot_replace_the_manifest(tmp_path):
    (tmp_path / "m.tsv").write_text(text := f"file\tintent\n{EXAMPLE}\t\n")
    done = uvplugin("evaluate", "m.tsv", "--report", "m.tsv", *INTENTS, cwd=tmp_path)
    assert (done.returncode, (tmp_path / "m.tsv").read_text()) == (2, text)


def test_a_terminal_sees_progress(tmp_path):
    import termios

    (tmp_path / "m.tsv").write_text("file\tintent\n" + f"{EXAMPLE}\t\n" * 3)
    code = "from uvplugin import cli; cli.evaluate.DELAY_S = 0; cli.main()"
    ours, theirs = pty.openpty()
    termios.tcsetwinsize(theirs, (24, 80))
    command = [sys.executable, "-c", code, "evaluate", "m.tsv", "--json", *INTENTS]
    done = subprocess.run(command, cwd=tmp_path, stdout=subprocess.PIPE, stderr=theirs, check=True)
    assert (b"0/3" in os.read(ours, 4096), json_lines(done.stdout)[0]["others"]) == (True, 3)
