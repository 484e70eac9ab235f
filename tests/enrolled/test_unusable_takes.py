"""One take that cannot be used costs that take, and no more."""

from pathlib import Path

import numpy as np
import pytest
import soundfile

from tests.helpers import spoken, uvplugin, write_intents
from tests.voices import FIRST, SECOND, SPEECH, again, write_takes
from uvplugin import InputError, Recognizer, Settings

DAMAGES = {
    "silent": lambda path: soundfile.write(path, np.zeros(16000), 16000),
    "empty": lambda path: path.write_bytes(b""),
    "cut": lambda path: path.write_bytes(path.read_bytes()[:9000]),
    "long": lambda path: soundfile.write(path, np.tile(SPEECH, 5), 16000),
    "nan": lambda path: soundfile.write(path, np.full(16000, np.nan), 16000, "FLOAT"),
    "missing": Path.unlink,
}


def intents_with(folder, name="Own", numbers=(1, 2, 3, 4)):
    own = {"data": [{"recordings": write_takes(folder, "a", FIRST, numbers)}]}
    fan = {"data": [{"sentences": ["turn on the fan"]}]}
    return write_intents(folder, intents={name: own, "Fan": fan})


@pytest.mark.parametrize("damage", DAMAGES)
def test_the_other_takes_still_work(tmp_path, caplog, damage):
    path = intents_with(tmp_path)
    DAMAGES[damage](tmp_path / "a2.wav")
    for n_starts in (1, 2):  # the second finds the word in the cache
        assert Recognizer(path).recognize(again(FIRST, 9)).intent == "Own"
        assert caplog.text.count("a2.wav") == caplog.text.count("is left out") == n_starts


@pytest.mark.parametrize("name", ["Own", "AnswerYes"])
def test_a_phrase_without_any_leaves_the_other_commands(tmp_path, caplog, name):
    path = intents_with(tmp_path, name, [1])
    DAMAGES["silent"](tmp_path / "a1.wav")
    assert Recognizer(path).recognize(spoken("turn on the fan")).intent == "Fan"
    assert "a1.wav: silent" in caplog.text


def test_a_wake_phrase_does_without_one_but_not_without_all(tmp_path, caplog):
    takes, path = write_takes(tmp_path, "a", FIRST), write_intents(tmp_path, ["turn on the fan"])
    settings = Settings(wake=[{"recordings": takes}])
    DAMAGES["silent"](Path(takes[0]))
    said = np.concatenate([again(FIRST, 9), spoken("turn on the fan")])
    assert Recognizer(path, settings=settings).recognize(said).accepted
    assert "a1.wav: silent" in caplog.text
    for take in takes:
        DAMAGES["silent"](Path(take))
    with pytest.raises(InputError, match=r"a3\.wav: silent"):
        Recognizer(path, settings=settings)


@pytest.mark.parametrize(
    "args",
    [
        ["recognize", "a4.wav"],
        ["check"],
        ["correct", "a4.wav", "--was", "Own"],
        ["enroll", "--list"],
        ["enroll", "Other", "b1.wav"],
    ],
    ids=" ".join,
)
def test_every_command_says_so_once_and_goes_on(tmp_path, args):
    path = intents_with(tmp_path)
    write_takes(tmp_path, "b", SECOND)
    DAMAGES["silent"](tmp_path / "a1.wav")
    DAMAGES["missing"](tmp_path / "a2.wav")
    done = uvplugin(*args, "--intents", path, cwd=tmp_path, text=True)
    assert (done.returncode, (done.stdout + done.stderr).count("take is left out")) == (0, 2)
