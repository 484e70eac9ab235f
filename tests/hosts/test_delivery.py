import importlib.util
import json
import os
import socket
import subprocess
import sys
import time

import numpy as np
import pytest
import soundfile
import websocket

from tests.helpers import EXAMPLE, EXAMPLE_COMMAND, ROOT, json_lines, lacking, uvplugin
from uvplugin import Result
from uvplugin.audio.files import read_audio
from uvplugin.hosts import delivery
from uvplugin.hosts.delivery import Outbox, UnconfirmedError

COMMAND = Result(decision="accept", intent="Go")


@pytest.fixture
def held_port():
    """A loopback port that is ours, and refuses connections."""
    with socket.socket() as holder:
        holder.bind(("127.0.0.1", 0))
        yield holder


@pytest.fixture
def bus(tmp_path, held_port):
    """A real ovos-messagebus: its URL, and a client of it."""
    if not importlib.util.find_spec("ovos_messagebus"):
        lacking("ovos-messagebus")
    port = held_port.getsockname()[1]
    settings = {
        "websocket": {"host": "127.0.0.1", "port": port},
        "system": {"disable_remote_config": True},
    }
    (tmp_path / "mycroft").mkdir()
    (tmp_path / "mycroft" / "mycroft.conf").write_text(json.dumps(settings))
    homes = ["HOME", *(f"XDG_{kind}_HOME" for kind in ("CONFIG", "DATA", "CACHE", "STATE"))]
    env = os.environ | dict.fromkeys(homes, str(tmp_path))
    url = f"ws://127.0.0.1:{port}/core"
    held_port.close()
    with subprocess.Popen([sys.executable, "-m", "ovos_messagebus"], env=env) as server:
        try:
            for _ in range(300):
                try:
                    client = websocket.create_connection(url, 30, http_no_proxy=["*"])
                    break
                except ConnectionError:
                    time.sleep(0.1)
            assert json.loads(client.recv())["type"] == "connected"
            yield url, client
        finally:
            server.kill()


def listen(tmp_path, url, audio):
    (tmp_path / "config.yaml").write_text(f"hosts: {{ovos: {{url: '{url}'}}}}")
    return uvplugin(
        "listen", "--json", "--intents", ROOT / "intents", "--input", audio, cwd=tmp_path
    )


def test_the_real_bus_gets_each_accepted_command_once_and_nothing_else(tmp_path, bus):
    url, client = bus
    speech, pause = read_audio(EXAMPLE), np.zeros(32000)
    stream = np.concatenate([speech, speech[::-1], pause, speech[:19000], pause, speech])
    soundfile.write(tmp_path / "stream.wav", stream, 16000)
    done = listen(tmp_path, url, "stream.wav")
    client.send(last := json.dumps({"type": "test.over"}))
    messages = [json.loads(text) for text in iter(client.recv, last)]
    assert done.returncode == 0
    assert [message["type"] for message in messages] == ["uvplugin.command"] * 2
    assert [message["data"] for message in messages] == json_lines(done.stdout)
    assert (messages[0]["data"]["intent"], messages[0]["data"]["slots"]) == EXAMPLE_COMMAND


def test_a_bus_that_is_down_is_reported_and_stdout_still_served(tmp_path, held_port):
    done = listen(tmp_path, f"ws://127.0.0.1:{held_port.getsockname()[1]}/core", EXAMPLE)
    assert (done.returncode, len(json_lines(done.stdout))) == (1, 1)
    assert b"gave up on SetBrightness" in done.stderr


def flaky(errors):
    def send(message):
        send.attempts.append(message)
        if len(send.attempts) <= len(errors):
            raise errors[len(send.attempts) - 1]

    send.attempts = []
    return send


def test_an_urgent_command_is_retried_with_one_id_and_an_alarm(monkeypatch, caplog):
    monkeypatch.setattr(delivery, "ORDINARY_LIFE_S", -1)
    outbox = Outbox("bus", send := flaky([OSError("down"), UnconfirmedError("lost")]))
    outbox.post(COMMAND, urgent=True)
    assert outbox.close() == 0
    assert send.attempts == [send.attempts[0]] * 3
    assert "\abus: urgent Go not delivered" in caplog.text


def test_an_ordinary_command_is_retried_but_never_doubled():
    outbox = Outbox("bus", send := flaky([OSError("down"), UnconfirmedError("lost")]))
    outbox.post(COMMAND, urgent=False)
    assert (outbox.close(), len(send.attempts)) == (1, 2)


def test_an_ordinary_command_is_never_sent_late(monkeypatch):
    monkeypatch.setattr(delivery, "ORDINARY_LIFE_S", -1)
    outbox = Outbox("bus", send := flaky([]))
    outbox.post(COMMAND, urgent=False)
    assert (outbox.close(), send.attempts) == (1, [])
