"""A program written from the manual of b011bf7 (0.1.0) runs on what that commit stored.

Everything in b011bf7/ is frozen. A failure here is a broken promise, not a fixture to refresh.

home/ was made by b011bf7 itself. After `uvplugin init`, media.yaml and timers.yaml were deleted,
intents/mine.yaml and fan.yaml were added, and three keys of config.yaml were set. Then:

    uvplugin enroll Fan --intents fan.yaml --slot state=on --slot speed=2 --text 开风扇 phrase?.wav
    uvplugin enroll Ngozi --in-list area name?.wav
    uvplugin correct twin.wav --intents fan.yaml --no-command
    uvplugin correct turn-on-the-fan.wav --no-command
    uvplugin correct is-it-urgent.wav --was Ask --slot what=ironed
    uvplugin correct hurried.wav --intents fan.yaml --was Fan --slot state=on --slot speed=2

All sound is the synthetic voice of the example and of tests/speech (see NOTICE), varied in speed
and noise by ``tests.voices.again``. The phrase is part of "kitchen lights" backwards, its twin has
one sound replaced, and "hurried" is the phrase at 1.6 times the speed. The name is part of "hey
computer" backwards. clips/ has other renditions of these four, and copies from tests/speech.

expected.json is what program.py printed under b011bf7, and this module passes there too. A later
release may add fields, and move confidences freely and word boundaries by TOLERANCE_S.

A correction moves a typed command by a few nats at most, so "turn on the phone" and "is it ironed"
were chosen to lie near a threshold. If a new model moves their clips across it, find clips that lie
near it under both models, and leave home/ as it is.
"""

import json
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from uvplugin import Recognizer

FIXTURE = Path(__file__).parent / "b011bf7"
EXPECTED = json.loads((FIXTURE / "expected.json").read_text())
TOLERANCE_S = 0.2

FAN = ("accept", "Fan", {"state": "on", "speed": 2})
ASK, REJECT = ("ask", None, {}), ("reject", None, {})
ENROLLED = {
    "phrase": FAN,
    "name": ("accept", "SetBrightness", {"area": "Ngozi", "brightness": 40}),
}
# For each correction: a clip, its outcome with that correction, and without it.
CORRECTED = {
    "3ef90e7f": ("twin", REJECT, FAN),
    "647f9b38": ("turn-on-the-fan", ASK, ("accept", "PhoneOn", {})),
    "ae448c91": ("is-it-urgent", ASK, REJECT),
    "74d0e49a": ("hurried", FAN, REJECT),
}


@pytest.fixture
def home(tmp_path):
    return shutil.copytree(FIXTURE, tmp_path / "copy") / "home"


@pytest.fixture
def home_to_read(home):
    yield home
    assert contents(home) == contents(FIXTURE / "home"), "reading changed the stored files"


def contents(folder):
    files = (path for path in folder.rglob("*") if path.is_file())
    return {path.relative_to(folder): path.read_bytes() for path in files}


def python(home, *args):
    done = subprocess.run(
        [sys.executable, *args], cwd=home, capture_output=True, encoding="utf-8", timeout=300
    )
    # A take or a correction that is left out is no error, only a message.
    assert (done.returncode, done.stderr) == (0, "")
    return done.stdout


def command(home, *args):
    output = python(home, "-m", "uvplugin", *args, "--json")
    return [json.loads(line) for line in output.splitlines()]


def outcome(result):
    return result["decision"], result["intent"], result["slots"]


def outcomes(home, names):
    results = command(home, "recognize", *(f"../clips/{name}.opus" for name in names))
    return dict(zip(names, map(outcome, results), strict=True))


def differences(found, expected, key=""):
    if isinstance(expected, dict) and expected:
        for name, value in expected.items():
            yield from differences(found[name], value, f"{key}/{name}")
        return
    if key.endswith(" fields"):
        is_kept = set(found) >= set(expected)
    elif key.endswith("/seconds"):
        is_kept = found == pytest.approx(expected, abs=TOLERANCE_S)
    else:  # as JSON, so that 2.0 does not pass for 2
        is_kept = json.dumps(found, sort_keys=True) == json.dumps(expected, sort_keys=True)
    if not is_kept:
        yield f"{key}: {found!r}, was {expected!r}"


def test_the_program_prints_what_it_did(home_to_read):
    found = json.loads(python(home_to_read, "../program.py"))
    assert list(differences(found, EXPECTED)) == []


def test_recognize_hears_the_takes_and_the_corrections(home_to_read):
    expected = ENROLLED | {name: corrected for name, corrected, _ in CORRECTED.values()}
    assert outcomes(home_to_read, expected) == expected


def test_enroll_lists_every_take(home_to_read):
    def takes(folder):
        return sorted(path.relative_to(home_to_read) for path in home_to_read.glob(folder))

    listed = command(home_to_read, "enroll", "--list")
    assert [(p["intent"], p["slots"], p["text"], list(map(Path, p["takes"]))) for p in listed] == [
        ("Fan", {"state": "on", "speed": 2}, "开风扇", takes("fan.voice/Fan-*/*.wav")),
        (None, {"area": "Ngozi"}, "Ngozi", takes("intents/voice/area-*/*.wav")),
    ]
    assert [len(phrase["takes"]) for phrase in listed] == [3, 3]


def test_correct_lists_every_correction(home_to_read):
    assert [
        [one["id"], one["intent"], one["slots"], one["time"], Path(one["clip"]).as_posix()]
        for one in command(home_to_read, "correct", "--list")
    ] == EXPECTED["stored"]["corrections"]


def test_check_reads_every_file_and_finds_no_problem(home_to_read):
    [read] = [line["files"] for line in command(home_to_read, "check") if line["kind"] == "files"]
    files = {path.relative_to(home_to_read) for path in home_to_read.rglob("*.yaml")}
    assert set(map(Path, read)) == files - {Path("config.yaml")}


def test_each_correction_decides_a_clip_until_it_is_undone(home):
    recognizer = Recognizer([home / "intents", home / "fan.yaml"])

    def heard(name):
        return outcome(recognizer.recognize(home.parent / "clips" / f"{name}.opus").to_dict())

    for correction_id, (name, corrected, uncorrected) in CORRECTED.items():
        assert heard(name) == corrected, name
        recognizer.undo(correction_id)
        assert heard(name) == uncorrected, name
    assert list(home.rglob("corrections.d/*")) == []
    assert {name: heard(name) for name in ENROLLED} == ENROLLED


def test_the_takes_decide_their_clips_until_they_are_removed(home):
    phrase = ("--slot", "state=on", "--slot", "speed=2", "--text", "开风扇")
    command(home, "enroll", "Fan", "--intents", "fan.yaml", *phrase, "--remove")
    command(home, "enroll", "Ngozi", "--in-list", "area", "--remove")
    assert {path.parent.name for path in home.rglob("*.wav")} == {"corrections.d"}
    assert not list(home.rglob("*.removed")), "unedited files were taken for edited ones"
    for name, heard in outcomes(home, ENROLLED).items():
        assert heard != ENROLLED[name]
