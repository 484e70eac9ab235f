"""The real Home Assistant, set up as docs/home-assistant.md says."""

import contextlib
import itertools
import json
import os
import shutil
import signal
import threading
import time
import urllib.request
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest
import websocket

from benchmarks.mixing import pcm
from tests.helpers import documented, json_lines, lacking, spoken, uvplugin
from tests.support.programs import Program, eventually, free_port, listen, serve
from tests.support.tls import tls_proxy

HERE = Path(__file__).parent
KITCHEN, BEDROOM = "assist_satellite.kitchen", "assist_satellite.bedroom"
# No real recording says "unlock", and no word here tells that this one does.
CUSTOM_SENTENCES = """
language: en
intents:
  HassTurnOff:
    data:
      - sentences: ["[<the>] {name} go"]
        requires_context: {domain: lock}
        response: lock
  PlayAlbum:
    data:
      - sentences: ["play {album}"]
lists:
  album: {wildcard: true}
"""
OWN = """
intents:
  CallForHelp: {urgent: true, data: [{sentences: ["help me"]}]}
  Silence: {group: ringing, data: [{sentences: ["stop"]}]}
groups: {ringing: off}
"""


class HomeAssistant:
    def __init__(self, folder, stack):
        self.folder, self._stack, self.port = folder, stack, free_port()
        self._ids = itertools.count(1)
        shutil.copytree(HERE / "house", folder / "custom_components" / "house")
        (folder / "custom_sentences" / "en").mkdir(parents=True)
        (folder / "custom_sentences" / "en" / "own.yaml").write_text(CUSTOM_SENTENCES)
        self.start()

    def start(self):
        command = os.environ["UVPLUGIN_HA_PYTHON"], "-P", HERE / "run_home_assistant.py"
        self.program = self._stack.enter_context(Program(*command, self.folder, self.port))
        eventually(lambda: self.rest("config")["state"] == "RUNNING", 120)

    def rest(self, path, body=None):
        headers = {"Authorization": f"Bearer {(self.folder / 'token').read_text()}"}
        data = None if body is None else json.dumps(body).encode()
        request = urllib.request.Request(f"http://127.0.0.1:{self.port}/api/{path}", data, headers)
        with urllib.request.build_opener(urllib.request.ProxyHandler({})).open(request) as reply:
            return json.load(reply)

    @contextlib.contextmanager
    def command(self, kind, **data):
        url = f"ws://127.0.0.1:{self.port}/api/websocket"
        with contextlib.closing(websocket.create_connection(url, 60, http_no_proxy=["*"])) as ws:
            ws.recv()
            ws.send(
                json.dumps({"type": "auth", "access_token": (self.folder / "token").read_text()})
            )
            ws.recv()
            ws.send(json.dumps({"id": 1, "type": kind, **data}))
            reply = json.loads(ws.recv())
            assert reply["success"], reply
            ws.result = reply["result"]
            ws.events = (json.loads(text)["event"] for text in iter(ws.recv, None))
            yield ws

    def call(self, kind, **data):
        with self.command(kind, **data) as ws:
            return ws.result

    @contextlib.contextmanager
    def events(self, kind):
        with self.command("subscribe_events", event_type=kind) as ws:
            yield (event["data"] for event in ws.events)

    def state(self, entity_id):
        return self.rest(f"states/{entity_id}")["state"]

    def hear(self, satellite, samples):
        """A run of a satellite's, as {event type: data}."""
        (file := self.folder / f"{next(self._ids)}.raw").write_bytes(pcm(samples))
        with self.events("house_run") as events:
            self.rest("events/house_hear", {"satellite": satellite, "file": str(file)})
            return _run(events)

    def run(self, samples, before_end=lambda: None, **options):
        """A run as the companion app starts it."""
        stages = {"start_stage": "stt", "end_stage": "intent"}
        given = {"sample_rate": 16000, "no_vad": True}
        with self.command("assist_pipeline/run", **stages, input=given, **options) as ws:
            handler = bytes([next(ws.events)["data"]["runner_data"]["stt_binary_handler_id"]])
            ws.send_binary(handler + pcm(samples))
            next(ws.events)
            before_end()
            ws.send_binary(handler)
            return _run(ws.events)

    def prefer_local(self, is_preferred):
        listed = self.call("assist_pipeline/pipeline/list")
        [pipeline] = [
            one for one in listed["pipelines"] if one["id"] == listed["preferred_pipeline"]
        ]
        pipeline |= {"prefer_local_intents": is_preferred, "pipeline_id": pipeline.pop("id")}
        self.call("assist_pipeline/pipeline/update", **pipeline)


def _run(events):
    ended = itertools.takewhile(lambda event: event["type"] != "run-end", events)
    return {event["type"]: event["data"] for event in ended}


def reply(run):
    return run["intent-end"]["intent_output"]["response"]["speech"]["plain"]["speech"]


@pytest.fixture(scope="module")
def house(loopback_only, tmp_path_factory):
    if not os.environ.get("UVPLUGIN_HA_PYTHON"):
        lacking("UVPLUGIN_HA_PYTHON, a Python that has Home Assistant")
    with contextlib.ExitStack() as stack:
        house = HomeAssistant(tmp_path_factory.mktemp("ha"), stack)
        locks = ["lock.computer", "lock.front"]
        house.call(
            "homeassistant/expose_entity",
            assistants=["conversation"],
            entity_ids=locks,
            should_expose=True,
        )
        yield house


@pytest.fixture(scope="module")
def folder(house, tmp_path_factory):
    folder = tmp_path_factory.mktemp("uvplugin")
    shutil.copy(house.folder / "token", folder / "ha-token")
    shutil.copytree(house.folder / "custom_sentences", folder / "custom_sentences")
    (folder / "intents").mkdir()
    (folder / "intents" / "own.yaml").write_text(OWN)
    config = documented("home-assistant.md", "yaml").replace("8123", str(house.port))
    (folder / "config.yaml").write_text(config + "answer_seconds: 8\n")
    return folder


@pytest.fixture(scope="module")
def service(house, folder):
    (folder / "waking.yaml").write_text((folder / "config.yaml").read_text() + "wake: hey computer")
    with serve(folder, config="waking.yaml") as service:
        flow = house.rest("config/config_entries/flow", {"handler": "wyoming"})
        house.rest(
            f"config/config_entries/flow/{flow['flow_id']}",
            {"host": "127.0.0.1", "port": service.port},
        )
        eventually(lambda: house.state("stt.uvplugin") and house.state("conversation.uvplugin"))
        pipeline = house.call(
            "assist_pipeline/pipeline/create",
            name="uvplugin",
            conversation_engine="conversation.uvplugin",
            stt_engine="stt.uvplugin",
            tts_engine="tts.house",
            **dict.fromkeys(
                ["language", "conversation_language", "stt_language", "tts_language"], "en"
            ),
            **dict.fromkeys(["tts_voice", "wake_word_entity", "wake_word_id"]),
        )
        house.call("assist_pipeline/pipeline/set_preferred", pipeline_id=pipeline["id"])
        yield service


@pytest.fixture
def ha(house, service):
    house.rest("services/light/turn_off", {"entity_id": "all"})
    house.rest("services/lock/lock", {"entity_id": "all"})
    house.prefer_local(False)
    return house


def lights_on(ha):
    states = ha.rest("states")
    return {
        s["entity_id"] for s in states if s["entity_id"].startswith("light.") and s["state"] == "on"
    }


def test_a_recording_switches_an_entity_and_chatter_nothing(ha, real):
    assert ha.hear(KITCHEN, real("chatter"))["error"]["code"] == "stt-no-text-recognized"
    assert not lights_on(ha)
    run = ha.hear(KITCHEN, real("smart mirror", "on"))
    assert lights_on(ha) == {"light.mirror"}
    assert (run["stt-end"]["stt_output"]["text"], reply(run)) == (
        "smart mirror on",
        "Turned on the light",
    )


def test_the_wake_service_starts_a_run(ha):
    stages = {"start_stage": "wake_word", "end_stage": "wake_word"}
    with ha.command(
        "assist_pipeline/run", **stages, input={"sample_rate": 16000, "timeout": 0}
    ) as ws:
        handler = bytes([next(ws.events)["data"]["runner_data"]["stt_binary_handler_id"]])
        ws.send_binary(handler + pcm(spoken("what a lovely morning it is for a walk")))
        ws.send_binary(handler + pcm(spoken("hey computer")))
        found = _run(ws.events)["wake_word-end"]["wake_word_output"]
    assert (found["wake_word_id"], found["timestamp"] > 4000) == ("hey computer", True)


def test_a_stock_sentence_carries_its_area_and_number(ha):
    ha.run(spoken("set the kitchen brightness to forty percent"))
    assert lights_on(ha) == {"light.kitchen"}
    assert ha.rest("states/light.kitchen")["attributes"]["brightness"] == round(0.4 * 255)


def test_a_stock_question_is_answered_without_confirmation(ha):
    assert reply(ha.hear(KITCHEN, spoken("is the front door locked"))).startswith("Yes")


def test_the_wildcard_sentence_is_named(service):
    assert "own.yaml:11: PlayAlbum 'play {album}'" in service.logs("a wildcard")


@pytest.mark.parametrize("is_local", [False, True])
def test_a_lock_stays_locked_until_confirmed(ha, real, is_local):
    ha.prefer_local(is_local)
    for answers, state in [
        (["no", "yes"], "locked"),
        (["chatter", "yes"], "locked"),
        (["yes"], "unlocked"),
    ]:
        run = ha.hear(BEDROOM, real("computer", "go"))
        assert (reply(run), ha.state("lock.computer")) == ("Computer go?", "locked")
        assert "computer" not in run["stt-end"]["stt_output"]["text"]
        for answer in answers:
            ha.hear(BEDROOM, real(answer))
        assert ha.state("lock.computer") == state


def test_those_words_would_have_unlocked_it_and_do_not_as_text_for_us(ha):
    ha.rest("conversation/process", {"text": "computer go", "agent_id": "conversation.uvplugin"})
    assert ha.state("lock.computer") == "locked"
    ha.rest("conversation/process", {"text": "computer go"})
    assert ha.state("lock.computer") == "unlocked"


def test_a_satellite_that_can_listens_after_asking_and_ignores_its_own_voice(ha, real):
    with ha.events("house_said") as said:
        ha.hear(KITCHEN, spoken("unlock the front door"))
        assert next(said) == {"text": "Unlock the front door?", "listens": True}
    ha.hear(KITCHEN, spoken("unlock the front door"))
    assert ha.state("lock.front") == "locked"
    assert reply(ha.hear(KITCHEN, real("yes"))) == "Unlocking"
    assert ha.state("lock.front") == "unlocked"


def test_two_questions_at_once_are_each_answered_where_they_were_asked(ha, real):
    ha.hear(BEDROOM, spoken("unlock the front door"))
    ha.run(real("computer", "go"), device_id="phone")
    ha.hear(KITCHEN, real("yes"))
    assert (ha.state("lock.front"), ha.state("lock.computer")) == ("locked", "locked")
    ha.run(real("yes"), device_id="phone")
    assert (ha.state("lock.front"), ha.state("lock.computer")) == ("locked", "unlocked")
    ha.hear(BEDROOM, real("yes"))
    assert ha.state("lock.front") == "unlocked"


def test_without_a_device_confirmation_and_here_are_refused_aloud(ha, real):
    assert "can't ask" in reply(ha.run(spoken("unlock the front door")))
    ha.run(real("yes"))
    assert "which room" in reply(ha.run(spoken("turn on the lights")))
    assert (ha.state("lock.front"), lights_on(ha)) == ("locked", set())
    ha.hear(BEDROOM, spoken("turn on the lights"))
    assert lights_on(ha) == {"light.bedroom"}


@pytest.mark.parametrize("is_local", [False, True])
def test_of_two_entities_with_one_name_it_takes_the_one_here(ha, real, is_local):
    ha.prefer_local(is_local)
    assert "More than one device" in reply(ha.run(real("alexa", "on"), device_id="phone"))
    assert not lights_on(ha)
    assert reply(ha.hear(BEDROOM, real("alexa", "on"))) == "Turned on the light"
    assert lights_on(ha) == {"light.bedroom"}


def test_one_utterance_heard_by_two_satellites_acts_once(ha, real):

    together, samples = threading.Barrier(2), real("smart mirror", "on")

    def run(device, gain):
        return ha.run(gain * samples, lambda: (together.wait(), time.sleep(0.5)), device_id=device)

    with ThreadPoolExecutor() as pool:
        runs = list(pool.map(run, ["near", "far"], [1, 0.3]))
    assert sorted("intent-end" in run for run in runs) == [False, True]
    assert lights_on(ha) == {"light.mirror"}


def test_a_renamed_entity_answers_to_its_new_name_and_alias(ha, real):
    def switched(*words):
        ha.rest("services/light/turn_off", {"entity_id": "all"})
        ha.hear(KITCHEN, real(*words, "on"))
        return lights_on(ha) == {"light.mirror"}

    update = {"kind": "config/entity_registry/update", "entity_id": "light.mirror"}
    device = ha.call("config/entity_registry/get", entity_id="light.mirror")["device_id"]
    assert not switched("view glass")
    ha.call("config/device_registry/update", device_id=device, name_by_user="View Glass")
    ha.call(**update, aliases=[None, "Jarvis", "鏡"])
    eventually(lambda: switched("jarvis"), 20)
    assert switched("view glass")
    assert not switched("smart mirror")
    ha.call("config/device_registry/update", device_id=device, name_by_user=None)
    ha.call(**update, aliases=[None])
    eventually(lambda: switched("smart mirror"), 20)


def test_an_event_switches_the_context(ha, service, real):
    ha.run(real("stop"))
    assert "Silence" not in service.intents
    ha.rest("events/uvplugin_context", {"only": ["ringing"]})
    eventually(lambda: ha.run(real("stop")) and "Silence" in service.intents)
    ha.run(real("smart mirror", "on"))
    assert not lights_on(ha)
    ha.rest("events/uvplugin_context", {"only": None})
    eventually(lambda: ha.run(real("smart mirror", "on")) and lights_on(ha))


def test_a_doubtful_call_for_help_goes_through_on_silence(ha):
    with ha.events("house_help") as calls, ha.events("uvplugin_command") as commands:
        run = ha.hear(BEDROOM, spoken("oh dear somebody help me i am on the floor"))
        assert reply(run) == "Is it urgent?"
        assert (next(calls), next(commands)["intent"]) == ({}, "CallForHelp")


def test_a_call_names_its_room_and_its_satellite_tells_how_it_went(ha, service):
    with ha.events("house_told") as told, ha.events("house_said") as said:
        assert reply(ha.hear(KITCHEN, spoken("help me"))) == "I have called for help."
        assert next(told) == {"message": "Call for help from Kitchen"}
        ha.rest("events/uvplugin_acknowledge", {})
        assert "Someone has seen your call." in (one["text"] for one in said)
    service.logs("was acknowledged by home_assistant")


def test_health_shows_as_a_sensor(ha, folder):
    eventually(lambda: ha.state("sensor.uvplugin") == "ok")
    (folder / "intents" / "new.yaml").write_text("intents: [")
    eventually(lambda: ha.state("sensor.uvplugin") == "degraded")
    assert "new.yaml" in ha.rest("states/sensor.uvplugin")["attributes"]["problems"]["intents"]
    (folder / "intents" / "new.yaml").unlink()
    eventually(lambda: ha.state("sensor.uvplugin") == "ok")


def variant(folder, tmp_path, old, new):
    shutil.copytree(folder, tmp_path, dirs_exist_ok=True)
    config = (folder / "config.yaml").read_text()
    assert old in config
    (tmp_path / "config.yaml").write_text(config.replace(old, new))
    return tmp_path


def test_listen_fires_events_runs_intents_and_asks_through_a_speaker(ha, folder, tmp_path, real):
    speaker = f"stock_sentences: true\n    speaker: {BEDROOM}\narea: kitchen\n#"
    with (
        ha.events("uvplugin_command") as commands,
        ha.events("house_said") as said,
        listen(variant(folder, tmp_path, "stock_sentences: true", speaker)) as program,
    ):
        program.hear(real("chatter"), spoken("turn on the lights"))
        assert next(commands)["slots"] == {"area": "Kitchen", "domain": "light"}
        eventually(lambda: lights_on(ha) == {"light.kitchen"})
        program.hear(real("computer", "go"))
        assert (next(said)["text"], ha.state("lock.computer")) == ("Computer go?", "locked")
        time.sleep(0.5)  # the announcement's end
        program.hear(real("yes"))
        assert program.wait() == 0
    assert ha.state("lock.computer") == "unlocked"


def test_listen_asks_through_a_media_player_and_ignores_other_announcements(ha, folder, tmp_path):
    speaker = "stock_sentences: true\n    speaker: media_player.hall\n    tts: tts.house"
    with (
        ha.events("house_played") as played,
        listen(variant(folder, tmp_path, "stock_sentences: true", speaker)) as program,
    ):
        program.hear(spoken("unlock the front door"))
        assert "Unlock+the+front+door" in next(played)["media"]
        target = {"entity_id": "tts.house", "media_player_entity_id": "media_player.hall"}
        ha.rest("services/tts/speak", target | {"message": "Yes, and a long story. " * 9})
        ha.rest("events/uvplugin_context", {"enable": "what follows the announcement"})
        program.logs("context not switched")
        program.hear(spoken("yes"))
        assert (program.wait(), program.out) == (0, [])


def test_a_call_for_help_needs_a_taker_and_a_slow_script_runs_once(ha, folder, tmp_path):
    (variant(folder, tmp_path, "", "") / "intents/own.yaml").write_text(
        "intents:\n  Slow: {call: true, data: {sentences: stop}}\n"
        "  Unknown: {call: true, data: {sentences: help me}}"
    )
    with ha.events("house_slow") as slow, listen(tmp_path) as program:
        program.hear(spoken("stop"), spoken("help me"))
        assert "neither an intent nor" in program.logs("urgent Unknown not delivered")
        with ha.events("uvplugin_command") as commands:
            assert (next(commands)["intent"], next(slow)) == ("Unknown", {})
            assert program.wait() == 0
    assert "Slow" not in "".join(program.err)


def test_a_listener_for_all_events_takes_a_call_once(ha, folder, tmp_path):
    (variant(folder, tmp_path, "", "") / "intents/own.yaml").write_text(
        "intents: {Unknown: {call: true, data: {sentences: help me}}}"
    )
    with ha.command("subscribe_events") as everything, listen(tmp_path) as program:
        program.hear(spoken("help me"))
        assert (program.wait(), "not delivered" in "".join(program.err)) == (0, False)
        ha.rest("events/house_over", {})
        kinds = (event["event_type"] for event in everything.events)
        assert list(iter(kinds.__next__, "house_over")).count("uvplugin_command") == 1


def test_a_brightness_of_zero_arrives(ha, folder, tmp_path):
    (variant(folder, tmp_path, "stock_sentences: true", "") / "intents/own.yaml").write_text(
        "intents: {HassLightSet: {data: {sentences: 'turn on the {brightness}', "
        "slots: {name: Smart Mirror}}}}\nlists: {brightness: {values: {in: fan, out: 0}}}\n"
    )
    ha.rest("services/light/turn_on", {"entity_id": "light.mirror"})
    with ha.events("uvplugin_command") as commands, listen(tmp_path) as program:
        program.hear(spoken("turn on the fan"))
        assert (program.wait(), next(commands)["slots"]["brightness"]) == (0, 0)
    eventually(lambda: not lights_on(ha))


def test_doctor_tests_the_token_and_never_prints_it(ha, folder, tmp_path):
    def lines(folder):
        done = uvplugin("doctor", "--json", cwd=folder)
        assert (folder / "ha-token").read_bytes() not in done.stdout + done.stderr
        return [line for line in json_lines(done.stdout) if line["check"] == "home_assistant"]

    assert "6 exposed entities, 3 areas" in lines(folder)[0]["text"]
    (variant(folder, tmp_path, "", "") / "ha-token").write_text("wrong-secret")
    assert [(line["status"], "refused" in line["text"]) for line in lines(tmp_path)] == [
        ("problem", True)
    ]


@pytest.mark.parametrize("is_trusted", [True, False])
def test_https(ha, folder, tmp_path, is_trusted):
    with tls_proxy(tmp_path, ha.port) as port:
        url = f"https://127.0.0.1:{port}" + "\n    ca_file: cert.pem" * is_trusted
        with listen(variant(folder, tmp_path, f"http://127.0.0.1:{ha.port}", url)) as program:
            program.hear(spoken("set the kitchen brightness to forty percent"))
            program.wait()
    assert lights_on(ha) == ({"light.kitchen"} if is_trusted else set())
    assert ("certificate verify failed" in "".join(program.err)) != is_trusted
    assert any("home_assistant" in line for line in program.err) != is_trusted


def test_it_starts_from_the_last_names_and_a_call_for_help_waits_for_a_restart(ha, folder, real):
    assert ha.program.stop() == 0
    with listen(folder) as program:
        program.logs("using the last known names")
        program.hear(real("smart mirror", "on"), spoken("help me"))
        program.logs("gave up on HassTurnOn")
        program.logs("urgent CallForHelp not delivered")
        program.process.send_signal(signal.SIGSTOP)  # until we are listening for its event
        ha.start()
        with ha.events("house_help") as calls:
            program.process.send_signal(signal.SIGCONT)
            assert next(calls) == {}
        program.logs("home_assistant: ok again")
    assert not lights_on(ha)
