"""The real OpenVoiceOS, set up as docs/openvoiceos.md says."""

import contextlib
import importlib.util
import itertools
import json
import os
import sys
import threading
import time
from pathlib import Path

import numpy as np
import pytest
import soundfile
import websocket

from tests.delivery.test_calls import doctor
from tests.helpers import documented, lacking, spoken
from tests.support.programs import ZERO, Program, eventually, free_port, is_open, listen, start

LIGHTS_ON, OPEN = "my-lights.me:lights_on.intent", "my-lights.me:open.intent"
WAKE = np.concatenate([np.zeros(8000), np.ones(64), np.zeros(4000)])
INTENTS = """
intents:
  LightsOn: {data: [{sentences: ["{name} on"], slots: {level: 0}}]}
  Open: {risk: high, data: [{sentences: ["computer go", "unlock the front door"]}]}
  Silence: {group: ringing, data: [{sentences: ["stop"]}]}
  Help: {call: true, data: [{sentences: ["help me"]}]}
groups: {ringing: off}
lists: {name: {values: [smart mirror]}}
"""


class Ovos:
    def __init__(self, home, stack, is_continuous, has_guard=True, intents=None):
        if not importlib.util.find_spec("ovos_dinkum_listener"):
            lacking("OpenVoiceOS")
        self.home, self._stack, self.port = home, stack, free_port()
        self.messages, self._numbers = [], itertools.count()
        for folder in ("uvplugin/intents", "mycroft", "microphone"):
            (home / folder).mkdir(parents=True)
        (home / "uvplugin/intents/own.yaml").write_text(INTENTS)
        (home / "uvplugin/config.yaml").write_text(
            documented("openvoiceos.md", "yaml")
            + f"      Open: '{OPEN}'\n    general_stt: told-stt\n"
            + f"    url: ws://127.0.0.1:{self.port}/core\nanswer_seconds: 8\n"
        )
        settings = json.loads(documented("openvoiceos.md", "json"))
        if intents:
            settings["stt"]["uvplugin-stt"]["intents"] = str(intents)
        settings["stt"]["fallback_module"] = "eager-stt"
        settings["intent_transformers"]["uvplugin-guard"]["active"] = has_guard
        urls = ("ip_url", "web_url", "web_url_secondary", "captive_portal_url")
        settings |= {
            "websocket": {"host": "127.0.0.1", "port": self.port},
            "system": {"disable_remote_config": True},
            "network_tests": dict.fromkeys(urls, "off")
            | dict.fromkeys(("dns_primary", "dns_secondary"), "127.0.0.1"),
            "confirm_listening": False,
            "hotwords": {
                "hey_mycroft": {"active": False},
                "wake_up": {"active": False},
                **json.loads(documented("openvoiceos.md", "json", 2))["hotwords"],
                "click": {"module": "click-wake", "active": True, "listen": True},
            },
            "listener": {
                **(
                    json.loads(documented("openvoiceos.md", "json", 1))["listener"]
                    if is_continuous
                    else {}
                ),
                "fake_barge_in": False,
                "microphone": {
                    "module": "restful-files",
                    "restful-files": {"files_folder": str(home / "microphone")},
                },
            },
        }
        (home / "mycroft/mycroft.conf").write_text(json.dumps(settings))
        homes = ["HOME", *(f"XDG_{kind}_HOME" for kind in ("CONFIG", "DATA", "CACHE", "STATE"))]
        self._env = os.environ | dict.fromkeys(homes, str(home))
        self._env["PYTHONPATH"] = str(Path(__file__).with_name("ovos_site"))
        self.start_bus()

    def start(self, module):
        return self._stack.enter_context(Program(sys.executable, "-m", module, env=self._env))

    def start_bus(self):
        self.bus = self.start("ovos_messagebus")
        eventually(lambda: is_open(self.port))
        url = f"ws://127.0.0.1:{self.port}/core"
        self._client = websocket.create_connection(url, http_no_proxy=["*"])
        threading.Thread(target=self._read, args=[self._client], daemon=True).start()

    def start_assistant(self):
        self.core, self.listener = self.start("ovos_core"), self.start("ovos_dinkum_listener")
        for service in ("skills", "voice"):
            eventually(lambda service=service: self._is_ready(service), 120)

    def emit(self, kind, **data):
        self.send({"type": kind, "data": data, "context": {}})

    def send(self, message):
        self._client.send(json.dumps(message))

    def seen(self, kind):
        return [message["data"] for message in self.messages if message.get("type") == kind]

    def ran(self):
        return [data["type"] for data in self.seen("test.ran")]

    def hear(self, *clips):
        """Returns when the listener, and core if it got a transcript, are done with it."""
        n_ended, file = len(self.seen("recognizer_loop:record_end")), self.home / "next.wav"
        soundfile.write(file, np.concatenate(clips), 16000)
        (self.home / "microphone" / f"{next(self._numbers)}.wav").write_bytes(file.read_bytes())
        eventually(lambda: len(self.seen("recognizer_loop:record_end")) > n_ended)
        time.sleep(0.2)
        eventually(
            lambda: (
                len(self.seen("ovos.utterance.handled"))
                >= len(self.seen("recognizer_loop:utterance"))
            )
        )
        time.sleep(0.2)

    def _is_ready(self, service):
        self.emit(f"mycroft.{service}.is_ready")
        time.sleep(0.3)
        return any(data["status"] for data in self.seen(f"mycroft.{service}.is_ready.response"))

    def _read(self, client):
        with contextlib.suppress(OSError, ValueError, websocket.WebSocketException):
            while message := json.loads(client.recv()):
                self.messages.append(message)
                if message.get("type") == "mycroft.skills.train":  # Padatious would
                    self.emit("mycroft.skills.trained")


def assistant(tmp_path_factory, **options):
    with contextlib.ExitStack() as stack:
        ovos = Ovos(tmp_path_factory.mktemp("ovos"), stack, **options)
        ovos.start_assistant()
        yield ovos


@pytest.fixture
def ovos(running):
    running.messages.clear()
    (running.home / "told").write_text("lights on")
    return running


class EitherMode:
    def test_a_recording_runs_a_skills_handler_once(self, ovos, real):
        ovos.hear(*self.wake, real("smart mirror", "on"))
        [command], [ran] = ovos.seen("uvplugin.command"), eventually(lambda: ovos.seen("test.ran"))
        assert (command["intent"], command["slots"]) == (
            "LightsOn",
            {"name": "smart mirror", "level": 0},
        )
        assert command["confidence"] > 0.9
        assert (ran["type"], ran["data"]["name"], ran["data"]["level"]) == (
            LIGHTS_ON,
            "smart mirror",
            0,
        )

    def test_chatter_runs_nothing_whatever_another_recogniser_makes_of_it(self, ovos, real):
        ovos.hear(*self.wake, real("chatter"))
        assert (ovos.ran(), ovos.seen("uvplugin.command")) == ([], [])
        assert (ovos.home / "told").exists() != bool(self.wake)

    @pytest.mark.parametrize(
        ("answers", "ran"), [(["no", "yes"], []), (["chatter", "yes"], []), (["yes"], [OPEN])]
    )
    def test_a_confirmed_command_runs_only_after_yes(self, ovos, real, answers, ran):
        ovos.hear(*self.wake, real("computer", "go"))
        [question] = ovos.seen("speak")
        assert (question["utterance"], question["expect_response"]) == ("Computer go?", True)
        assert "computer" not in json.dumps(ovos.seen("recognizer_loop:utterance"))
        assert not ovos.ran()
        for answer in answers:
            ovos.hear(*self.wake, real(answer))
        assert (ovos.ran(), len(ovos.seen("uvplugin.command"))) == (ran, len(ran))

    def test_the_hosts_own_speech_is_no_command_and_no_answer(self, ovos, real):
        ovos.hear(*self.wake, spoken("unlock the front door"))
        ovos.emit("recognizer_loop:audio_output_start")
        for clip in (spoken("unlock the front door"), real("yes"), real("smart mirror", "on")):
            ovos.hear(*self.wake, clip)
        assert not ovos.ran()
        assert (ovos.home / "told").exists()
        ovos.emit("recognizer_loop:audio_output_end")
        time.sleep(1.5)
        ovos.hear(*self.wake, real("yes"))
        assert (ovos.ran(), len(ovos.seen("speak"))) == ([OPEN], 1)


class TestAfterAWakeWord(EitherMode):
    wake = (WAKE,)

    @pytest.fixture(scope="class")
    @classmethod
    def running(cls, loopback_only, tmp_path_factory):
        yield from assistant(tmp_path_factory, is_continuous=False)

    def test_other_skills_are_kept_but_mapped_ones_are_guarded(self, ovos, real):
        for text in ("open sesame", "lights on", "smart mirror on", "what is the weather"):
            (ovos.home / "told").write_text(text)
            ovos.hear(WAKE, real("chatter"))
        assert eventually(ovos.ran) == ["weather.me:weather.intent"]
        assert not ovos.seen("uvplugin.command")

    def test_the_end_of_the_wake_word_does_not_spoil_the_command(self, ovos, real):
        word = real("computer")[:-32_800][-2 * 2048 :]  # the two chunks that the listener rewinds
        word[-8:] = 1
        ovos.hear(np.zeros(8 * 2048), word, real("smart mirror", "on")[23_000:])
        assert ovos.ran() == [LIGHTS_ON]

    def test_our_wake_word_plugin_opens_the_listener(self, ovos, real):
        ovos.hear(
            real("chatter"), spoken("hey computer")[:-20_000], real("smart mirror", "on")[22_000:]
        )
        assert (ovos.ran(), len(ovos.seen("recognizer_loop:record_begin"))) == ([LIGHTS_ON], 1)

    def test_the_listener_is_reopened_for_a_slow_answer(self, ovos, real):
        ovos.hear(WAKE, real("computer", "go"))
        ovos.hear(WAKE, np.zeros(4 * 16000))
        eventually(lambda: ovos.seen("mycroft.mic.listen"))
        ovos.hear(real("yes"))
        assert ovos.ran() == [OPEN]


class TestContinuous(EitherMode):
    wake = ()

    @pytest.fixture(scope="class")
    @classmethod
    def running(cls, loopback_only, tmp_path_factory):
        yield from assistant(tmp_path_factory, is_continuous=True)

    def test_a_message_switches_the_context(self, ovos, real):
        ovos.hear(real("stop"))
        ovos.emit("uvplugin.context", only=["ringing"])
        for clip in (real("smart mirror", "on"), real("stop"), spoken("help me")):
            ovos.hear(clip)
        ovos.emit("uvplugin.context", only=None)
        assert [data["intent"] for data in ovos.seen("uvplugin.command")] == ["Silence", "Help"]

    def test_a_doubtful_call_for_help_goes_through_on_silence(self, ovos):
        ovos.hear(spoken("oh dear somebody help me i am on the floor"))
        assert (ovos.seen("speak")[0]["utterance"], ovos.seen("uvplugin.command")) == (
            "Is it urgent?",
            [],
        )
        assert eventually(lambda: ovos.seen("uvplugin.command"))[0]["intent"] == "Help"

    @pytest.mark.parametrize(("text", "intents"), [("Help me, she said", []), ("Rain", ["Help"])])
    def test_a_call_is_heard_while_the_host_speaks_other_words(self, ovos, text, intents):
        ovos.emit("speak", utterance=text)
        ovos.emit("recognizer_loop:audio_output_start")
        ovos.hear(spoken("help me"))
        ovos.emit("recognizer_loop:audio_output_end")
        time.sleep(1.5)
        assert [data["intent"] for data in ovos.seen("uvplugin.command")] == intents

    def test_health_tells_of_a_broken_file(self, ovos):
        (broken := ovos.home / "uvplugin/intents/new.yaml").write_text("intents: [")
        eventually(lambda: any("new.yaml" in json.dumps(h) for h in ovos.seen("uvplugin.health")))
        broken.unlink()

    def test_a_call_for_help_waits_for_ovos_core(self, ovos):
        ovos.core.process.kill()
        soundfile.write(ovos.home / "microphone/help.wav", spoken("help me"), 16000)
        eventually(
            lambda: "urgent Help not delivered" in "".join(ovos.listener.out + ovos.listener.err)
        )
        assert not ovos.seen("uvplugin.command")
        ovos.start("ovos_core")
        assert [
            data["intent"] for data in eventually(lambda: ovos.seen("uvplugin.command"), 120)
        ] == ["Help"]


class TestWithoutTheGuard:
    @pytest.fixture(scope="class")
    @classmethod
    def running(cls, loopback_only, tmp_path_factory):
        yield from assistant(tmp_path_factory, is_continuous=False, has_guard=False)

    def test_the_general_recogniser_is_not_used(self, ovos, real):
        ovos.hear(WAKE, real("chatter"))
        assert (ovos.ran(), (ovos.home / "told").exists()) == ([], True)

    def test_the_text_itself_would_have_run_the_skill(self, ovos):
        ovos.emit("recognizer_loop:utterance", utterances=["lights on"], lang="en-US")
        assert eventually(ovos.ran) == [LIGHTS_ON]


def test_listen_reaches_the_bus_once_and_again_after_its_restart(loopback_only, tmp_path, real):
    with contextlib.ExitStack() as stack:
        ovos = Ovos(tmp_path, stack, is_continuous=True)
        program = stack.enter_context(listen(tmp_path / "uvplugin"))
        program.hear(real("chatter"), real("smart mirror", "on"))
        eventually(lambda: ovos.seen(LIGHTS_ON))
        ovos.bus.stop()
        program.hear(real("smart mirror", "on"))
        program.logs("gave up on LightsOn")
        ovos.start_bus()
        program.logs("ovos: ok again")
        program.hear(real("computer", "go"), real("yes"))
        assert program.wait() == 1
        eventually(lambda: ovos.seen(OPEN))
    first, _, last = map(json.loads, program.out)
    assert (ovos.seen("uvplugin.command"), len(ovos.seen(LIGHTS_ON))) == ([first, last], 1)
    assert ovos.seen("speak")[0]["utterance"] == "Computer go?"


def test_a_bus_without_ovos_core_does_not_count_as_taking_a_call(loopback_only, tmp_path):
    with contextlib.ExitStack() as stack:
        ovos = Ovos(tmp_path, stack, is_continuous=True)
        assert doctor(tmp_path / "uvplugin")[0][0] == "problem"
        program = stack.enter_context(listen(tmp_path / "uvplugin"))
        program.hear(spoken("help me"))
        assert "ovos-core is not ready" in program.logs("urgent Help not delivered", 2)
        assert len(ovos.seen("uvplugin.command")) == 1
        ovos.send({"ciphertext": "00", "tag": "00", "nonce": "00"})
        program.logs("remove websocket.secret_key")


def test_an_encrypted_bus_is_refused_and_a_guard_that_is_ignored_says_so(loopback_only, tmp_path):
    script = """
from ovos_config import Configuration
from ovos_core.transformers import IntentTransformersService
from uvplugin.plugins.ovos.core import Guard
from uvplugin.plugins.ovos.stt import VerifiedSTT
from ovos_utils.fakebus import FakeBus

def works():
    (guard := Guard()).bind(FakeBus())
    return guard._works

before, IntentTransformersService.transform = works(), lambda self, intent: intent
print("works", before, works(), flush=True)
VerifiedSTT({"config": "~/uvplugin/config.yaml"})
"""
    with contextlib.ExitStack() as stack:
        env = Ovos(tmp_path, stack, is_continuous=True)._env
        settings = json.loads((file := tmp_path / "mycroft/mycroft.conf").read_text())
        settings["websocket"]["secret_key"] = "sixteen letters!"
        file.write_text(json.dumps(settings))
        program = stack.enter_context(Program(sys.executable, "-c", script, env=env))
        program.wait()
    assert "works True False" in program.out
    assert "remove websocket.secret_key" in "".join(program.out + program.err)


def test_zero_and_false_reach_the_bus_as_they_are(loopback_only, tmp_path):
    with contextlib.ExitStack() as stack:
        ovos = Ovos(tmp_path, stack, is_continuous=True)
        (tmp_path / "zero.yaml").write_text(ZERO)
        options = "--input", "-", "--intents", tmp_path / "zero.yaml"
        program = stack.enter_context(start("listen", *options, cwd=tmp_path / "uvplugin"))
        program.hear(spoken("turn on the fan"))
        [command] = eventually(lambda: ovos.seen("uvplugin.command"))
    assert repr(command["slots"]) == "{'swing': False, 'speed': 0}"


@pytest.mark.parametrize("fault", ["no intents", "bad audio"])
def test_a_fault_is_a_rejection_and_never_an_exception(loopback_only, tmp_path, fault):
    script = f"""
from uvplugin.plugins.ovos.stt import VerifiedSTT
stt = VerifiedSTT({{"config": "~/uvplugin/config.yaml"}} if {fault == "bad audio"} else {{}})
stt.stream_start()
stt.stream_data(b"odd")
print("gives", stt.transcribe(None, "en-US"), stt.transcribe(object(), "en-US"), flush=True)
"""
    with contextlib.ExitStack() as stack:
        env = Ovos(tmp_path, stack, is_continuous=True)._env
        program = stack.enter_context(Program(sys.executable, "-c", script, env=env))
        program.wait()
    assert "gives [('', 0.0)] [('', 0.0)]" in program.out
