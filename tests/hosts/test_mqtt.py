"""The real mosquitto, set up as docs/mqtt.md says."""

import contextlib
import json
import shutil
import signal
import socket
import subprocess
import threading
import time

import numpy as np
import pytest
from paho.mqtt import client as paho

from tests.delivery.test_calls import CALLED, DISTRESS, doctor
from tests.helpers import EXAMPLE, ROOT, documented, json_lines, lacking, spoken, uvplugin
from tests.support.programs import ZERO, Program, eventually, free_port, is_open, listen
from tests.support.tls import write_certificate
from uvplugin.hosts.hermes import intent_topic

PASSWORD = "correct horse"
HEALTH = "uvplugin/default/health"


class Broker:
    """With one client of our own, which it keeps messages for while it is away."""

    def __init__(self, folder, stack):
        self.folder, self._stack, self.messages = folder, stack, []
        self.port, self.tls_port = free_port(), free_port()
        self._program = shutil.which("mosquitto") or shutil.which("/usr/sbin/mosquitto")
        if not self._program:
            lacking("mosquitto")
        subprocess.run(
            ["mosquitto_passwd", "-c", "-b", "passwords", "uvplugin", PASSWORD],
            cwd=folder,
            check=True,
        )
        write_certificate(folder)
        (folder / "mosquitto.conf").write_text(
            "user root\npersistence true\npassword_file passwords\n"
            f"listener {self.port} 127.0.0.1\n"
            f"listener {self.tls_port} 127.0.0.1\ncertfile cert.pem\nkeyfile key.pem\n"
            "cafile cert.pem\nrequire_certificate true\n"
        )
        (folder / "mqtt-password").write_text(f"{PASSWORD}\n")
        (folder / "config.yaml").write_text(
            documented("mqtt.md", "yaml").replace("1883", str(self.port))
        )
        self.start()
        self.client = paho.Client(paho.CallbackAPIVersion.VERSION2, "test", clean_session=False)
        self.client.username_pw_set("uvplugin", PASSWORD)
        self.client.reconnect_delay_set(0.05, 0.05)
        self.client.on_message = lambda _c, _d, m: self.messages.append(
            (m.topic, json.loads(m.payload))
        )
        self.client.connect("127.0.0.1", self.port)
        self.client.subscribe("#", 1)
        self.client.loop_start()
        stack.callback(self.client.loop_stop)
        self.sync()

    def start(self):
        self.server = self._stack.enter_context(
            Program(self._program, "-c", "mosquitto.conf", cwd=self.folder)
        )
        eventually(lambda: is_open(self.port))

    def publish(self, topic, payload):
        self.client.publish(topic, json.dumps(payload), 1)

    def sync(self):
        self.publish("test/sync", mark := time.monotonic())
        eventually(lambda: mark in self.on("test/sync"))

    def on(self, topic):
        return [payload for name, payload in self.messages if name == topic]

    @property
    def intents(self):
        self.sync()
        return [
            topic.split("/")[2] for topic, _ in self.messages if topic.startswith("hermes/intent/")
        ]


@pytest.fixture
def broker(folder):
    with contextlib.ExitStack() as stack:
        yield Broker(folder, stack)


def reconfigure(folder, old, new):
    config = (folder / "config.yaml").read_text()
    assert old in config
    (folder / "config.yaml").write_text(config.replace(old, new))


def test_the_message_is_as_documented(broker, folder):
    done = uvplugin("listen", "--intents", ROOT / "intents", "--input", EXAMPLE, cwd=folder)
    assert (done.returncode, broker.intents) == (0, ["SetBrightness"])
    [message], expected = (
        broker.on("hermes/intent/SetBrightness"),
        json.loads(documented("mqtt.md", "json")),
    )
    assert message.keys() == expected.keys()
    assert (message["input"], message["intent"]["confidenceScore"] > 0.9) == (
        expected["input"],
        True,
    )
    area, brightness = message["slots"]
    assert brightness | {"confidence": 0.99} == expected["slots"][0]
    assert (area["value"]["value"], area["range"]) == ("kitchen", {"start": 8, "end": 15})


def test_zero_and_false_arrive_as_they_are(broker, folder):
    (folder / "intents/own.yaml").write_text(ZERO)
    with listen(folder) as program:
        program.hear(spoken("turn on the fan"))
        assert (program.wait(), broker.intents) == (0, ["Fan"])
    slots = {s["slotName"]: s["value"] for s in broker.on("hermes/intent/Fan")[0]["slots"]}
    assert slots["speed"] == {"kind": "Number", "value": 0}
    assert slots["swing"]["value"] is False


def test_real_speech_arrives_once_across_a_restart_of_the_broker(broker, folder, real):
    (folder / "intents/real.yaml").write_text(
        "intents:\n  A: {data: {sentences: alexa}}\n  B: {data: {sentences: jarvis}}\n"
        "  C: {data: {sentences: computer}}\n  Help: {call: true}"
    )
    with listen(folder) as program:
        program.hear(real("chatter"), real("alexa"))
        eventually(lambda: broker.intents)
        broker.server.stop()
        program.logs("mqtt: not connected")
        program.hear(real("jarvis"), spoken("help me"))
        program.logs("gave up on B")
        program.logs("urgent Help not delivered")
        restarted = time.time()
        broker.start()
        eventually(lambda: "Help" in broker.intents)
        program.hear(real("computer"))
        assert (program.wait(), program.intents) == (1, ["A", "B", "Help", "C"])
    assert broker.intents == ["A", "Help", "C"]
    assert broker.on("hermes/intent/Help")[0]["time"] < restarted
    assert PASSWORD not in "".join(program.out + program.err)


def test_a_frozen_broker_gets_no_command_when_it_wakes(broker, folder):
    with listen(folder) as program:
        eventually(lambda: broker.on(HEALTH))
        broker.server.process.send_signal(signal.SIGSTOP)
        program.hear(spoken("turn on the fan"))
        program.logs("gave up on Fan")
        broker.server.process.send_signal(signal.SIGCONT)
        program.logs("mqtt: ok again")
    assert broker.intents == []


def test_health_the_last_will_and_a_clean_stop(broker, folder):
    def states():
        return [report["state"] for report in broker.on(HEALTH)]

    with listen(folder) as program:
        eventually(states)
        (folder / "intents/own.yaml").write_text("intents: [\n")
        eventually(lambda: states()[-1] == "degraded")
        program.process.kill()
        eventually(lambda: states()[-1] == "offline")
    with listen(folder) as program:
        eventually(lambda: states()[-1] == "degraded")
        program.hear(spoken("turn on the fan"))
        eventually(lambda: broker.intents == ["Fan"])
        assert program.stop() == 0
    eventually(lambda: states()[-1] == "offline")


def test_it_asks_through_hermes_and_ignores_the_hosts_speech(broker, folder):
    with listen(folder) as program:
        eventually(lambda: broker.on(HEALTH))
        broker.publish("hermes/hotword/toggleOff", {"siteId": "default", "reason": "ttsSay"})
        broker.publish("uvplugin/default/context", "first the toggle, then this")
        program.logs("context not switched")
        program.hear(spoken("turn on the fan"), spoken("help me"))
        time.sleep(1.5)
        broker.publish("hermes/hotword/toggleOn", {"siteId": "default", "reason": "ttsSay"})
        time.sleep(0.5)
        program.hear(*map(spoken, ["unlock the front door", "unlock the front door", "yes"]))
        assert program.wait() == 0
    assert broker.intents == ["Unlock"]
    assert [say["text"] for say in broker.on("hermes/tts/say")] == ["Unlock the front door?"]


def test_where_no_question_can_be_carried_nothing_happens(broker, folder):
    reconfigure(folder, "username:", "questions: false\n    username:")
    with listen(folder) as program:
        program.hear(*map(spoken, ["unlock the front door", "yes"]))
        assert program.wait() == 0
    assert (broker.intents, program.out) == ([], [])
    assert "dropped Unlock: no host could carry the question" in program.logs("dropped")


def test_a_message_switches_the_context(broker, folder):
    with listen(folder) as program:
        eventually(lambda: broker.on(HEALTH))
        broker.publish("uvplugin/default/context", {"only": ["ringing"]})
        broker.publish("uvplugin/default/context", {"only": ["ringin"]})
        assert "expected 'ringing'" in program.logs("context not switched")
        program.hear(*map(spoken, ["turn on the fan", "stop"]))
        assert program.wait() == 0
    assert broker.intents == ["Silence"]


@pytest.mark.parametrize(
    ("keys", "password", "problem"),
    [
        ("ca_file cert_file", PASSWORD, None),
        ("cert_file", PASSWORD, "certificate verify failed"),
        ("ca_file cert_file", "wrong horse", "refuses us"),
    ],
)
def test_tls_and_credentials(broker, folder, keys, password, problem):
    lines = "".join(f"\n    {key}: cert.pem" for key in keys.split()) + "\n    key_file: key.pem"
    reconfigure(
        folder, f"mqtt://127.0.0.1:{broker.port}", f"mqtts://127.0.0.1:{broker.tls_port}{lines}"
    )
    (folder / "mqtt-password").write_text(password)
    doctor = uvplugin("doctor", "--json", cwd=folder)
    [line] = [line for line in json_lines(doctor.stdout) if line["check"] == "mqtt"]
    assert (problem or "over TLS") in line["text"]
    with listen(folder) as program:
        program.hear(spoken("turn on the fan"))
        assert (program.wait(), broker.intents) == ((1, []) if problem else (0, ["Fan"]))
    assert "horse" not in "".join(program.err) + doctor.stdout.decode()


@pytest.fixture
def calling(home, broker):
    """The broker, with Help as a call."""
    return broker


def test_a_call_is_sent_until_something_subscribes(calling, folder):
    calling.client.unsubscribe("#")
    calling.client.subscribe("test/sync", 1)
    calling.sync()
    with listen(folder) as program:
        program.hear(spoken("help me"))
        assert "nothing subscribes to hermes/intent/Help" in program.logs("not delivered")
        program.logs("Your call has not got through")
        calling.client.subscribe("#", 1)
        assert (program.wait(), calling.intents) == (0, ["Help"])
    assert calling.on("hermes/intent/Help")[0]["room"] == socket.gethostname()
    assert calling.on("hermes/tts/say")[-1]["text"] == CALLED


def test_a_doubtful_call_is_sent_although_the_broker_was_down_for_its_question(calling, folder):
    calling.server.stop()
    with listen(folder) as program:
        program.hear(spoken(DISTRESS), spoken("no"))
        program.logs("urgent Help not delivered")
        calling.start()
        [call] = eventually(lambda: calling.on("hermes/intent/Help"))
    assert (call["confirmed"], call["doubtful"]) == (False, True)


@pytest.mark.parametrize(
    ("topic", "data", "intents"),
    [
        ("hotword/toggleOff", {"reason": "ttsSay"}, ["Help"]),
        ("tts/say", {"text": "Here is a long story. " * 9}, ["Help"]),
        ("tts/say", {"text": "Help me, she cried. " * 9}, []),
        ("tts/say", {"text": "Help me, she cried. " * 9, "siteId": "hall"}, ["Fan"]),
    ],
)
def test_a_call_is_heard_while_the_host_speaks_other_words(calling, folder, topic, data, intents):
    with listen(folder) as program:
        eventually(lambda: calling.on(HEALTH))
        calling.publish(f"hermes/{topic}", data)
        calling.publish("uvplugin/default/context", "first the speech, then this")
        program.logs("context not switched")
        program.hear(np.zeros(16000), spoken("turn on the fan"), spoken("help me"))
        assert (program.wait(), calling.intents) == (0, intents)


def test_a_message_acknowledges_a_call_unless_it_is_retained(calling, folder):
    reconfigure(folder, "hosts:", "acknowledge: {seconds: 2, repeats: 20}\nhosts:")
    with listen(folder) as program:
        program.hear(spoken("help me"))
        [first, *_] = eventually(lambda: calling.on("hermes/intent/Help"))
        program.process.kill()
    calling.client.publish(topic := "uvplugin/default/acknowledge", "{}", 1, retain=True)
    calling.sync()
    with listen(folder) as program:
        n_sent = len(calling.intents)
        eventually(lambda: len(calling.intents) > n_sent + 1)
        calling.publish(topic, {"id": "another"})
        program.logs("no such call")
        calling.publish(topic, {"id": first["id"]})
        program.logs("was acknowledged by mqtt")
        time.sleep(0.5)
        n_sent = len(calling.intents)
        time.sleep(2.5)
        assert len(calling.intents) == n_sent
    assert calling.on("hermes/tts/say")[-1]["text"] == "Someone has seen your call."


def test_a_refused_login_is_not_pressed(calling, folder):
    (folder / "mqtt-password").write_text("wrong horse")
    with listen(folder) as program:
        program.hear(spoken("help me"))
        program.logs("urgent Help not delivered")
        time.sleep(2)
    assert sum("not authorised" in line for line in calling.server.err) == 1


def test_a_test_call_leaves_the_services_health_alone(calling, folder):
    assert doctor(folder, "--test-call")[-1][0] == "ok"
    assert (calling.intents, calling.on(HEALTH)) == (["Help"], [])


def test_an_older_broker_gets_calls_and_doctor_says_that_they_are_unproven(calling, folder):
    def copy(source, target):
        with contextlib.suppress(OSError), source:
            while data := source.recv(4096):
                target.sendall(data)
            target.shutdown(socket.SHUT_RDWR)

    def refuse_version_5(server):
        with contextlib.suppress(OSError):
            while client := server.accept()[0]:
                if b"MQTT\x05" in client.recv(16, socket.MSG_PEEK):
                    with client:
                        client.recv(4096)
                        client.sendall(bytes([0x20, 2, 0, 1]))
                    continue
                real = socket.create_connection(("127.0.0.1", calling.port))
                for pair in ((client, real), (real, client)):
                    threading.Thread(target=copy, args=pair, daemon=True).start()

    with socket.create_server(("127.0.0.1", 0)) as server:
        threading.Thread(target=refuse_version_5, args=[server], daemon=True).start()
        assert not any("unproven" in text for _, text in doctor(folder))
        reconfigure(folder, f":{calling.port}", f":{server.getsockname()[1]}")
        lines = doctor(folder, "--test-call")
    assert ("only MQTT 3.1.1" in lines[1][1], lines[-1][0], calling.intents) == (
        True,
        "ok",
        ["Help"],
    )


def test_a_name_stays_one_level_of_the_topic():
    assert intent_topic("a/b+#% ü") == "hermes/intent/a%2Fb%2B%23%25 ü"
