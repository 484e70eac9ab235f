"""`uvplugin listen` with no host: questions, systemd, and a microphone that runs in real time."""

import contextlib
import importlib.util
import os
import shutil
import socket
import subprocess
import time

import numpy as np
import pytest
import soundfile

from benchmarks.sound_server import sound_server
from tests.helpers import ROOT, json_lines, lacking, spoken, uvplugin, virtual_microphone
from tests.support.programs import Program, eventually, listen, start
from uvplugin.audio.alarm import sound_alarm

TALK = "what a lovely morning it is for a walk"
DISTRESS = "oh dear somebody help me i am on the floor"


@pytest.mark.parametrize(
    ("said", "intents"),
    [
        (["unlock the front door", "yes"], ["Unlock"]),
        (["unlock the front door", 12, "yes"], []),
        (["unlock the front door", TALK, "yes"], []),
        ([DISTRESS], ["Help"]),
        ([DISTRESS, "is it urgent", 12, "turn on the fan"], ["Help", "Fan"]),
        ([DISTRESS, "no"], []),
    ],
)
def test_questions_in_a_file(folder, said, intents):
    clips = [spoken(one) if isinstance(one, str) else np.zeros(16000 * one) for one in said]
    soundfile.write(folder / "in.wav", np.concatenate(clips), 16000)
    done = uvplugin("listen", "--json", "--input", "in.wav", cwd=folder)
    assert [result["intent"] for result in json_lines(done.stdout)] == intents
    assert done.stderr.splitlines()[0] in (
        b"uvplugin: Unlock the front door?",
        b"uvplugin: Is it urgent?",
    )


def test_a_question_that_only_the_journal_sees_is_not_asked(folder):
    with listen(folder, env=os.environ | {"JOURNAL_STREAM": "1:1"}) as program:
        program.hear(spoken("unlock the front door"), spoken("yes"))
        assert (program.wait(), program.out) == (0, [])
        program.logs("no host could carry the question")


def test_silence_counts_while_the_pipe_stalls(folder):
    (folder / "config.yaml").write_text("intents: intents\nanswer_seconds: 1")
    with listen(folder) as program:
        program.hear(spoken(DISTRESS))
        assert eventually(lambda: program.intents) == ["Help"]


def test_the_question_reaches_the_say_command_as_text(folder):
    text = "$(touch x); `touch y` --help?"
    (folder / "intents/more.yaml").write_text(f"intents: {{Unlock: {{question: '{text}'}}}}")
    (folder / "config.yaml").write_text("intents: intents\nsay: tee 'said here'")
    with listen(folder) as program:
        program.hear(spoken("unlock the front door"))
        eventually(lambda: (folder / "said here").read_text() == text)
    assert not {"x", "y"} & {file.name for file in folder.iterdir()}


def test_systemd_is_told_of_readiness_health_and_life(folder):
    with socket.socket(socket.AF_UNIX, socket.SOCK_DGRAM) as systemd:
        systemd.bind(f"\0{(name := f'uvplugin-test-{os.getpid()}')}")
        systemd.settimeout(30)
        notices = iter(lambda: systemd.recv(4096).decode(), None)
        with listen(
            folder, env=os.environ | {"NOTIFY_SOCKET": f"@{name}", "WATCHDOG_USEC": "300000"}
        ) as program:
            assert [next(notices) for _ in range(4)] == [
                "STATUS=ok",
                "READY=1",
                *["WATCHDOG=1"] * 2,
            ]
            (folder / "intents/bad.yaml").write_text("{")
            assert "bad.yaml" in next(notice for notice in notices if "STATUS" in notice)
            assert program.stop() == 0
            assert "STOPPING=1" in notices


def test_systemd_accepts_the_unit(tmp_path):
    if not shutil.which("systemd-analyze"):
        lacking("systemd-analyze")
    unit = (ROOT / "packaging/uvplugin.service").read_text()
    (path := tmp_path / "uvplugin.service").write_text(
        unit.replace("%h/uvplugin/.venv/bin/uvplugin", "/bin/true")
    )
    done = subprocess.run(["systemd-analyze", "verify", path], capture_output=True, text=True)
    assert (done.returncode, "uvplugin.service" in done.stderr) == (0, False)


@pytest.mark.parametrize(
    ("gain", "status", "text"), [(1, 0, "loudest sound was -"), (0, 1, "only silence")]
)
def test_doctor_lists_microphones_and_gives_level_and_speed(folder, gain, status, text):
    env = virtual_microphone(folder, gain * spoken("stop"))
    done = uvplugin("doctor", "--json", "--seconds", "2", cwd=folder, env=env)
    intents, speed, inputs, level = (line["text"] for line in json_lines(done.stdout))
    assert (intents, inputs, done.returncode) == ("4 intents", "input 0 is 'default'", status)
    assert (text in level, "times as fast as speech" in speed) == (True, True)


class Room:
    """PulseAudio, with a loudspeaker whose sound is the microphone's."""

    def __init__(self, folder, stack):
        if not (shutil.which("pulseaudio") and importlib.util.find_spec("pyaudio")):
            lacking("pulseaudio and PyAudio")
        self._folder, self._stack = folder, stack
        self._command, self.env = sound_server(folder)
        self.plug_in()

    def plug_in(self):
        self.server = self._stack.enter_context(Program(*self._command, env=self.env))
        eventually(lambda: self.recorders() is not None)

    def recorders(self):
        done = subprocess.run(
            ["pactl", "list", "short", "source-outputs"], env=self.env, capture_output=True
        )
        return None if done.returncode else done.stdout

    def play(self, samples):
        soundfile.write(self._folder / "play.wav", samples, 16000)
        subprocess.run(["paplay", self._folder / "play.wav"], env=self.env, check=True)

    def listen(self):
        program = self._stack.enter_context(start("listen", cwd=self._folder, env=self.env))
        eventually(self.recorders)
        time.sleep(0.5)
        return program


@pytest.fixture
def room(folder):
    with contextlib.ExitStack() as stack:
        yield Room(folder, stack)


def test_an_unplugged_microphone_is_reopened(room, folder, real):
    (folder / "intents/real.yaml").write_text("intents: {Wake: {data: {sentences: computer}}}")
    program = room.listen()
    room.play(real("computer"))
    eventually(lambda: program.intents == ["Wake"])
    room.server.stop()
    program.logs("reopening it")
    room.plug_in()
    program.logs("microphone: ok again")
    room.play(real("computer"))
    eventually(lambda: program.intents == ["Wake"] * 2)
    assert program.stop() == 0


def test_our_own_prompt_in_the_microphone_is_no_command_and_no_answer(room, folder, real):
    prompt = [
        spoken(text)[:-14_000] for text in ("unlock the front door", "yes", "turn on the fan")
    ]
    soundfile.write(folder / "prompt.wav", np.concatenate(prompt), 16000)
    (folder / "config.yaml").write_text(
        "intents: intents\nsay: sh -c 'paplay prompt.wav; touch done'"
    )
    program = room.listen()
    room.play(spoken("unlock the front door"))
    eventually((folder / "done").exists)
    time.sleep(1)
    assert (program.out, program.err) == ([], ["uvplugin: Unlock the front door?"])
    room.play(real("yes"))
    assert eventually(lambda: program.intents) == ["Unlock"]


def test_the_alarm_is_audible(room, folder, monkeypatch):
    for name in ("ALSA_CONFIG_PATH", "PULSE_SERVER"):
        monkeypatch.setenv(name, room.env[name])
    record = (
        "parecord",
        "--raw",
        "--rate=16000",
        "--channels=1",
        "--latency-msec=50",
        folder / "heard",
    )
    with Program(*record, env=room.env) as recorder:
        eventually(room.recorders)
        sound_alarm()
        recorder.stop()
    spectrum = np.abs(np.fft.rfft(heard := np.fromfile(folder / "heard", "<i2")))
    assert np.argmax(spectrum) * 16000 / len(heard) == pytest.approx(520, abs=5)
