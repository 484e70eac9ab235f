"""`uvplugin serve`, with clients that do what Home Assistant would not."""

import contextlib
import json
import socket
import threading
import time

import numpy as np
import pytest
import soxr
from wyoming.audio import AudioChunk
from wyoming.event import Event, read_event, write_event

from benchmarks.mixing import pcm
from tests.delivery.test_calls import CALLED, DISTRESS, UNDELIVERED, stored
from tests.helpers import json_lines, over, spoken, talk, uvplugin
from tests.support.programs import ZERO, eventually, serve
from uvplugin.plugins.wyoming.server import MAX_CLIENTS


def connect(port, source="127.0.0.1"):
    return socket.create_connection(("127.0.0.1", port), 30, (source, 0))


def exchange(port, *events, source="127.0.0.1"):
    with connect(port, source) as connection, connection.makefile("rwb") as file:
        for event in events:
            write_event(event, file)
        return read_event(file)


def audio(data, rate=16000, width=2, channels=1, size=1024):
    chunks = (data[start : start + size] for start in range(0, len(data), size))
    return [AudioChunk(rate, width, channels, chunk).event() for chunk in chunks]


def transcript(port, *texts):
    samples = np.concatenate(list(map(spoken, texts)))
    return exchange(port, *audio(pcm(samples)), Event("audio-stop")).data["text"]


def resolve(port, text, device="hall"):
    return exchange(port, Event("transcript", {"text": text, "context": {"device_id": device}}))


def say(port, *texts, device="hall"):
    text = transcript(port, *texts)
    reply = resolve(port, text, device) if text else Event("nothing")
    return reply.data["name"] if reply.type == "intent" else reply.data.get("text") or None


@pytest.fixture
def port(folder):
    with serve(folder) as service:
        yield service.port
        assert service.stop() == 0
        assert "Traceback" not in "".join(service.err)


def test_a_transcript_runs_its_intent_once(port):
    assert transcript(port, "what a lovely morning it is for a walk") == ""
    assert exchange(port, Event("audio-stop")).data["text"] == ""
    assert (text := transcript(port, "turn on the fan")) == "turn on the fan"
    assert [resolve(port, text).type for _ in range(2)] == ["intent", "not-recognized"]


def test_zero_and_false_arrive_as_they_are(folder):
    (folder / "intents/own.yaml").write_text(ZERO)
    with serve(folder) as service:
        reply = resolve(service.port, transcript(service.port, "turn on the fan"))
    slots = {entity["name"]: entity["value"] for entity in reply.data["entities"]}
    assert repr(slots) == "{'swing': False, 'speed': 0}"


def test_the_wake_service_tells_its_phrases_and_when_one_was_said(folder):
    (folder / "config.yaml").write_text("intents: intents\nwake: [hey computer, okay house]")

    def detect(samples, names=None):
        events = audio(pcm(samples))
        return exchange(
            service.port, Event("detect", {"names": names}), *events, Event("audio-stop")
        )

    with serve(folder) as service:
        [program] = exchange(service.port, Event("describe")).data["wake"]
        assert [model["name"] for model in program["models"]] == ["hey computer", "okay house"]
        found = detect(over(talk(6), spoken("hey computer"), 3))
        assert (found.type, found.data["name"]) == ("detection", "hey computer")
        assert 3500 < found.data["timestamp"] < 4300
        assert detect(talk(6)).type == "not-detected"
        assert detect(spoken("hey computer"), ["okay house"]).type == "not-detected"
        assert say(service.port, "turn on the fan") == "Fan"  # the host has woken already


def test_there_is_no_wake_service_without_phrases(port):
    assert not exchange(port, Event("describe")).data["wake"]
    assert "'wake'" in exchange(port, Event("detect")).data["text"]


def test_a_token_is_single_use_and_holds_no_words(port):
    token = transcript(port, "unlock the front door")
    assert "door" not in token
    assert resolve(port, "unlock the front door").type == "not-recognized"
    assert resolve(port, token).data["text"] == "Unlock the front door?"
    answer = transcript(port, "yes")
    assert resolve(port, answer).data["entities"] == [{"name": "door", "value": "front"}]
    assert [resolve(port, text).type for text in (answer, token)] == ["not-recognized"] * 2


def test_yes_among_other_words_or_elsewhere_releases_nothing(port):
    assert say(port, "unlock the front door") == "Unlock the front door?"
    assert say(port, "yes", device="attic") is None
    assert say(port, "yes", "no") is None
    assert say(port, "yes") is None


def test_a_late_claim_or_answer_is_dropped(folder):
    (folder / "config.yaml").write_text("intents: intents\nanswer_seconds: 0.5")
    with serve(folder) as service:
        text = transcript(service.port, "turn on the fan")
        assert say(service.port, "unlock the back door") == "Unlock the back door?"
        time.sleep(3.1)
        assert say(service.port, "yes") is None
        assert resolve(service.port, text).type == "not-recognized"
        service.logs("too late")
    assert service.out == []


def test_a_command_whose_client_then_stalls_is_not_run_late(port):
    with connect(port) as connection, connection.makefile("rwb") as file:
        for event in audio(pcm(spoken("turn on the fan")[:-24_000])):
            write_event(event, file)
        time.sleep(6)
        write_event(Event("audio-stop"), file)
        assert read_event(file).data["text"] == ""


def test_a_call_for_help_that_no_run_can_carry_is_an_alarm(folder):
    (folder / "config.yaml").write_text("intents: intents\nanswer_seconds: 0.5")
    with serve(folder) as service:
        assert say(service.port, "oh dear somebody help me i am on the floor") == "Is it urgent?"
        service.logs("Help was not delivered; set up hosts.home_assistant")
        description = exchange(service.port, Event("describe")).data["asr"][0]["description"]
        assert "Help was not delivered" in description


def test_a_doubtful_call_that_only_its_run_can_carry_is_not_asked_about(home):
    with serve(home("")) as service:
        reply = resolve(service.port, transcript(service.port, DISTRESS))
        assert service.stop() == 0
    slots = {entity["name"]: entity["value"] for entity in reply.data["entities"]}
    assert (reply.data["name"], reply.data["text"], service.intents) == ("Help", CALLED, ["Help"])
    assert (slots["room"], slots["doubtful"]) == ("bedroom", True)


def test_a_call_is_stored_before_its_transcript_and_sent_if_no_intent_stage_follows(home, web):
    with serve(folder := home("hosts: {webhook: HOOK}")) as service:
        transcript(service.port, DISTRESS)
        [call] = stored(folder)
        assert [body["id"] for body in eventually(web.taken)] == [call["id"]]


def test_a_call_goes_through_if_its_client_hangs_up_or_names_no_device(home, web):
    with serve(home("hosts: {webhook: HOOK}")) as service:
        with connect(service.port) as connection, connection.makefile("wb") as file:
            for event in audio(pcm(spoken("help me")[:-27_000])):
                write_event(event, file)
        eventually(web.taken, 10)
        assert say(service.port, DISTRESS, device="") == "Help"
        eventually(lambda: len(web.taken()) == 2)


def test_only_a_whole_no_in_that_room_stops_a_call(home, web):
    with serve(folder := home("hosts: {webhook: HOOK}")) as service:
        assert say(service.port, DISTRESS) == "Is it urgent?"
        assert say(service.port, "no") == "Nobody has been called."
        eventually(lambda: not stored(folder))
        assert (say(service.port, DISTRESS), web.requests) == ("Is it urgent?", [])
        assert say(service.port, "no", device="attic") is None
        assert say(service.port, "no", "turn on the fan") == "Fan"
        eventually(lambda: sorted(body["intent"] for body in web.taken()) == ["Fan", "Help"])


def test_a_call_that_nothing_has_taken_is_not_reported_as_made(home, web):
    (home("") / "token").write_text("revoked")
    web.status = 401
    folder = home(
        f"hosts: {{home_assistant: {{url: 'http://{web.address}', token: {{file: token}}}}}}"
    )
    with serve(folder) as service:
        assert say(service.port, "help me") == UNDELIVERED
        assert say(service.port, "turn on the fan") == "Fan"
        time.sleep(5)
    assert [r.path for r in web.requests if "Authorization" in r.headers] == ["/api/config"]


def test_other_formats_and_chunks_that_end_in_mid_sample(port):
    stereo = np.repeat(soxr.resample(spoken("turn on the fan"), 16000, 44100), 2)
    events = audio((stereo * 2**31).astype("<i4").tobytes(), 44100, 4, 2, size=4099)
    assert exchange(port, *events, Event("audio-stop")).data["text"] == "turn on the fan"


def test_a_client_switches_the_context(port):
    assert say(port, "stop") is None
    assert exchange(port, Event("uvplugin-context", {"enable": "nothing"})).type == "error"
    reply = exchange(port, Event("uvplugin-context", {"enable": "ringing"}))
    assert (reply.data["active"], say(port, "stop")) == (["default", "ringing"], "Silence")


GARBAGE = [
    b"GET / HTTP/1.1\r\n\r\n",
    bytes(range(256)) * 400,
    b"[" * 16_000 + b"\n",
    b"[]\n",
    b'{"data": {}}\n',
    b'{"type": "audio-chunk"}\n',
    b'{"type": "describe", "payload_length": 99999999999}\n',
    b'{"type": "describe", "data_length": "x"}\n',
    b'{"type": "transcript", "data": {"text": 7, "context": 7}}\n',
    *(
        json.dumps(
            {
                "type": "audio-chunk",
                "data": {"rate": rate, "width": width, "channels": 1},
                "payload_length": 2,
            }
        ).encode()
        + b"\n.."
        for rate, width in [(0, 2), (10**9, 2), (16000, 0), (16000, 3), ("x", 2)]
    ),
]


def test_garbage_ends_that_connection_only(port):
    for garbage in GARBAGE:
        with connect(port) as connection, contextlib.suppress(ConnectionError):
            connection.sendall(garbage)
            while connection.recv(4096):  # raises TimeoutError if it is kept open
                pass
    assert say(port, "turn on the fan") == "Fan"


def test_clients_that_stall_or_flood_keep_nobody_out(port):
    done, chunks = threading.Event(), audio(pcm(spoken("what a lovely morning it is for a walk")))

    def flood(events):
        while not done.is_set():
            with contextlib.suppress(OSError), connect(port) as link, link.makefile("wb") as file:
                for _ in range(50):
                    for event in events:
                        write_event(event, file)

    floods = [threading.Thread(target=flood, args=[e]) for e in (chunks, [Event("ping")] * 50)]
    with contextlib.ExitStack() as stack:
        for _ in range(MAX_CLIENTS + 10):
            stack.enter_context(connect(port)).sendall(b'{"type": "audio-ch')
        for thread in floods:
            thread.start()
            stack.callback(thread.join)
        stack.callback(done.set)
        assert say(port, "turn on the fan") == "Fan"


def test_only_allowed_clients_are_served(folder):
    (folder / "config.yaml").write_text("intents: intents\nhosts: {wyoming: {allow: [127.0.0.2]}}")
    with serve(folder) as service:
        assert exchange(service.port, Event("describe"), source="127.0.0.2").type == "info"
        with contextlib.suppress(ConnectionError):
            assert exchange(service.port, Event("describe")) is None
        service.logs("refused 127.0.0.1")


def test_it_will_not_listen_beyond_loopback_without_a_list(folder):
    done = uvplugin("serve", "--uri", "tcp://0.0.0.0:0", cwd=folder)
    assert (done.returncode, b"hosts.wyoming.allow" in done.stderr) == (1, True)


def test_doctor_finds_the_service_and_a_second_one_names_the_port(folder, port):
    uri = f"tcp://127.0.0.1:{port}"
    (folder / "config.yaml").write_text(f"intents: intents\nhosts: {{wyoming: {{uri: '{uri}'}}}}")
    lines = json_lines(uvplugin("doctor", "--json", cwd=folder).stdout)
    assert (lines[-1]["status"], "health: ok" in lines[-1]["text"]) == ("ok", True)
    done = uvplugin("serve", cwd=folder)
    assert (done.returncode, f"{uri}: Address already in use".encode() in done.stderr) == (1, True)


def test_an_edit_reaches_a_running_service(folder, port):
    (folder / "intents/more.yaml").write_text(
        "intents: {Light: {data: {sentences: turn on the lights}}}"
    )
    eventually(lambda: say(port, "turn on the lights") == "Light")
