"""The `recognize`, `init`, `listen` and `evaluate` commands, and their exit statuses."""

import json
import os
import shutil
import signal
import subprocess
import sys
import types

import numpy as np
import pytest
import soundfile

from tests.helpers import EXAMPLE, EXAMPLE_COMMAND, ROOT, json_lines, uvplugin, virtual_microphone
from uvplugin import Recognizer
from uvplugin.audio.files import read_audio
from uvplugin.cli import batch

INTENTS = ("--intents", ROOT / "intents")
SPEECH = read_audio(EXAMPLE)
# A command, other speech, and the command again.
STREAM = (np.concatenate([SPEECH, SPEECH[::-1], np.zeros(32000), SPEECH]) * 32767).astype("<i2")
FIELDS = """file decision intent slots text confidence slot_confidence reason start_s end_s
decided_s candidates measures"""


def test_recognize_goes_on_after_bad_files(tmp_path):
    (tmp_path / "empty.wav").touch()
    soundfile.write(tmp_path / "silence.wav", np.zeros(8000), 16000)
    soundfile.write(cut := tmp_path / "cut.mp3", SPEECH, 16000)
    cut.write_bytes(cut.read_bytes()[:4000])
    bad = ["empty.wav", "cut.mp3", "absent.wav", "."]
    done = uvplugin("recognize", "--json", *INTENTS, "silence.wav", *bad, EXAMPLE, cwd=tmp_path)
    silence, command = json_lines(done.stdout)
    assert done.returncode == 1
    assert [line.split(": ")[1] for line in done.stderr.decode().splitlines()] == bad
    assert list(silence) == list(command) == FIELDS.split()
    assert (silence["file"], silence["reason"]) == ("silence.wav", "no_speech")
    assert (command["intent"], command["slots"]) == EXAMPLE_COMMAND
    assert {"ncm", "nbest", "log_odds"} <= set(command["measures"])


def test_many_files_come_in_their_own_order_with_their_own_results(tmp_path):
    soundfile.write(tmp_path / "long.wav", np.tile(SPEECH[::-1], 10), 16000)
    files = ["long.wav", *sorted((ROOT / "tests" / "speech").iterdir()), EXAMPLE]
    done = uvplugin("recognize", "--json", *INTENTS, *files, cwd=tmp_path)
    recognizer = Recognizer(ROOT / "intents")
    assert json_lines(done.stdout) == [
        recognizer.recognize(tmp_path / file).to_dict() | {"file": str(file)} for file in files
    ]


@pytest.mark.parametrize(("stop", "status"), [("SIGINT", 130), ("SIGKILL", -9)])
def test_no_worker_outlives_the_program(tmp_path, stop, status):
    soundfile.write(tmp_path / "long.wav", np.tile(SPEECH[::-1], 100), 16000)
    files = [EXAMPLE, *["long.wav"] * 999]
    command = [sys.executable, "-m", "uvplugin", "recognize", *INTENTS, *files]
    pipes = dict.fromkeys(("stdout", "stderr"), subprocess.PIPE)
    with subprocess.Popen(command, cwd=tmp_path, start_new_session=True, **pipes) as process:
        assert b"accept" in process.stdout.readline()
        (os.killpg if stop == "SIGINT" else os.kill)(process.pid, getattr(signal, stop))
        # The pipes end only when every process that holds them has.
        assert (process.communicate(timeout=60)[1], process.returncode) == (b"", status)


def test_threads_stand_in_where_there_is_no_fork(monkeypatch):
    recognizer = Recognizer(ROOT / "intents")
    monkeypatch.setattr(batch, "sys", types.SimpleNamespace(platform="darwin"))
    with batch.recognizing(recognizer, [ROOT / "absent.wav", EXAMPLE]) as (absent, example):
        assert ("No such file" in str(absent), example.result.accepted) == (True, True)


def test_init_writes_a_starter_that_works_and_replaces_nothing(tmp_path):
    assert uvplugin("init", "my home", cwd=tmp_path).returncode == 0
    assert (
        b"accept SetBrightness" in uvplugin("recognize", EXAMPLE, cwd=tmp_path / "my home").stdout
    )
    (config := tmp_path / "config.yaml").write_text("mine: [")
    done = uvplugin("init", cwd=tmp_path)
    assert (done.returncode, config.read_text(), b"already" in done.stderr) == (1, "mine: [", True)
    assert not (tmp_path / "intents").exists()
    uvplugin("init", "--config", "etc/a.yaml", "--intents", "on: off", cwd=tmp_path)
    done = uvplugin("recognize", EXAMPLE, "--config", "etc/a.yaml", cwd=tmp_path)
    assert b"accept SetBrightness" in done.stdout


def test_config_in_the_current_folder_is_the_default(tmp_path):
    shutil.copy(ROOT / "config.yaml", tmp_path)
    shutil.copytree(ROOT / "intents", tmp_path / "intents")
    done = uvplugin("recognize", EXAMPLE, cwd=tmp_path)
    assert (done.returncode, done.stderr) == (0, b"")
    assert b'accept SetBrightness area="kitchen" brightness=40' in done.stdout


@pytest.mark.parametrize(
    ("args", "status", "message"),
    [
        (["recognize", "a.wav"], 2, "no intents"),
        (["recognize", "a.wav", "--intents", "bad.yaml"], 1, "bad.yaml:2: expected a mapping"),
        (["listen", "--config", "absent.yaml"], 1, "absent.yaml: No such file"),
        (["evaluate", "bad.yaml", *INTENTS], 1, "bad.yaml:1: expected tab-separated"),
        (["evaluate", "slots.tsv", *INTENTS], 1, "slots.tsv:2: expected slots"),
        (["evaluate", "other.tsv", *INTENTS], 1, "the intents lack Brew"),
    ],
)
def test_problems_have_a_status_and_no_traceback(tmp_path, args, status, message):
    (tmp_path / "bad.yaml").write_text("intents:\n  Go: now")
    (tmp_path / "slots.tsv").write_text("file\tintent\tslots\na.wav\tDim\t{level: 1}")
    (tmp_path / "other.tsv").write_text("file\tintent\na.wav\tBrew")
    done = uvplugin(*args, cwd=tmp_path)
    assert (done.returncode, done.stdout) == (status, b"")
    assert message in done.stderr.decode()
    assert b"Traceback" not in done.stderr


@pytest.mark.parametrize("source", ["file", "wav", "raw"])
def test_listen_prints_accepted_commands_only(tmp_path, source):
    soundfile.write(path := tmp_path / "stream.wav", STREAM, 16000)
    data = {"file": b"", "wav": path.read_bytes(), "raw": STREAM.tobytes()}[source]
    done = uvplugin(
        "listen", "--json", *INTENTS, "--input", "-" if data else path, cwd=tmp_path, input=data
    )
    first, second = json_lines(done.stdout)
    assert done.returncode == 0
    assert [(r["intent"], r["slots"]) for r in (first, second)] == [EXAMPLE_COMMAND] * 2
    assert second["start_s"] > 2 * len(SPEECH) / 16000 + 2


def test_listen_never_prints_what_needs_confirming(tmp_path):
    sentence = "set the kitchen lights to forty percent"
    (tmp_path / "a.yaml").write_text(
        f"intents: {{Do: {{risk: high, data: {{sentences: {sentence}}}}}}}"
    )
    done = uvplugin("listen", "--intents", "a.yaml", "--input", EXAMPLE, cwd=tmp_path)
    assert (done.returncode, done.stdout) == (0, b"")
    assert f"{sentence.capitalize()}?\nuvplugin: dropped Do: there was no".encode() in done.stderr


def test_evaluate_counts_each_outcome(tmp_path):
    soundfile.write(tmp_path / "quiet.wav", np.zeros(8000), 16000)
    rows = [
        "file\tspeaker\tintent\tslots",
        f"{EXAMPLE}\t\t{EXAMPLE_COMMAND[0]}\t{json.dumps(EXAMPLE_COMMAND[1])}",
        *[f"{EXAMPLE}\t\t{EXAMPLE_COMMAND[0]}\t{{}}"] * 2,
        *["quiet.wav\t\tDim"] * 3,
        "",
        *[f"{EXAMPLE}\t\t\t{{}}"] * 4,
        "quiet.wav",
        "absent.wav",
    ]
    (tmp_path / "m.tsv").write_text("\r\n".join(rows), "utf-8-sig")
    done = uvplugin("evaluate", "m.tsv", "--json", *INTENTS, cwd=tmp_path)
    [totals] = json_lines(done.stdout)
    counted = [totals[key] for key in ("right", "wrong", "missed", "false_accepts", "others")]
    assert (counted, totals["unreadable"], done.returncode) == ([1, 2, 3, 4, 5], 1, 1)


@pytest.fixture
def microphone(tmp_path):
    return virtual_microphone(tmp_path, STREAM / 32767)


def test_listen_hears_the_microphone_until_interrupted(tmp_path, microphone):
    command = ["timeout", "60", sys.executable, "-m", "uvplugin", "listen", "--json", *INTENTS]
    with subprocess.Popen(command, cwd=tmp_path, env=microphone, stdout=subprocess.PIPE) as process:
        heard = [json.loads(process.stdout.readline()) for _ in range(2)]
        process.send_signal(signal.SIGINT)
    assert [(result["intent"], result["slots"]) for result in heard] == [EXAMPLE_COMMAND] * 2


def test_an_unknown_microphone_lists_the_known_ones(tmp_path, microphone):
    (tmp_path / "config.yaml").write_text("microphone: no such thing")
    done = uvplugin("listen", *INTENTS, cwd=tmp_path, env=microphone)
    assert done.returncode == 1
    assert b"no input matches 'no such thing'; there are: 0 (default)" in done.stderr
