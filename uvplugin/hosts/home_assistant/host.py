"""Home Assistant, reached through its API."""

import contextlib
import logging
import time
from typing import Any

from uvplugin.grammar.loader import Assist
from uvplugin.hosts.delivery import Message, UnconfirmedError
from uvplugin.hosts.home_assistant.api import Api, RefusedError
from uvplugin.hosts.home_assistant.names import read_home, remember
from uvplugin.hosts.home_assistant.slots import intent_slots
from uvplugin.hosts.host import TIMEOUT_S, Host
from uvplugin.hosts.settings import HomeAssistantSettings
from uvplugin.live.host_speech import LONGEST_S, speaking_s

COMMAND, CONTEXT, SENSOR = "uvplugin_command", "uvplugin_context", "sensor.uvplugin"
CHANGES = tuple(f"{kind}_registry_updated" for kind in ("entity", "device", "area", "floor"))
SETTLE_S = 0.2  # changes come in bursts
REREAD_S = 30.0  # entities without a unique id change with no event
POLL_S = 0.1
SYNTHESIS_S = 2.0

log = logging.getLogger(__name__)


class HomeAssistant(Host):
    name = "home_assistant"

    def __init__(self, settings: HomeAssistantSettings) -> None:
        super().__init__()
        self._settings = settings
        self._api = Api(settings)
        self._reread_at = 0.0
        self._own_text: str | None = None
        self._unknown: set[str] = set()
        self.can_speak = settings.speaker is not None

    def check(self) -> str:
        with self._api.session() as session:
            home, version = read_home(session), session.call("get_config")["version"]
        counts = f"{len(home.entities)} exposed entities, {len(home.areas)} areas"
        return f"Home Assistant {version} gives {counts} and {len(home.floors)} floors"

    def send(self, message: Message) -> None:
        settings, result = self._settings, message.result
        runs_intent = settings.intents and message.handled_by != self.name
        if not (runs_intent or settings.events):
            return
        self._check_running()
        message.check_time()
        if settings.events:
            data = result.to_dict() | {"id": message.id, "time": message.time}
            self._api.request(f"events/{COMMAND}", data)
        if runs_intent:
            try:
                message.check_time()
                self._run_intent(message)
            except OSError as error:  # the event must not be fired again
                raise UnconfirmedError(str(error)) from error

    def say(self, text: str) -> None:
        speaker, self._own_text = self._settings.speaker, text
        self._check_available(speaker)
        if (speaker or "").startswith("media_player."):
            target = {"entity_id": self._settings.tts, "media_player_entity_id": speaker}
            self._api.request("services/tts/speak", target | {"message": text})
        else:
            with self._site.speech.during():  # the call returns when the satellite has finished
                data = {"entity_id": speaker, "message": text, "preannounce": False}
                self._api.request("services/assist_satellite/announce", data, LONGEST_S)

    def converse(self, satellite: str, question: str) -> None:
        """Has the satellite ask, and then listen without a wake word."""
        data = {"entity_id": satellite, "start_message": question, "preannounce": False}
        self._api.request("services/assist_satellite/start_conversation", data, LONGEST_S)

    @property
    def is_connected(self) -> bool:
        return self.name not in self._site.health.report["problems"]

    def _check_available(self, entity_id: str | None) -> None:
        """A service call for an entity that is not there succeeds, and does nothing."""
        if self._api.request(f"states/{entity_id}")["state"] == "unavailable":
            raise ConnectionError(f"{entity_id} is unavailable")

    def _check_running(self) -> None:
        """While it starts, events reach no automation."""
        try:
            state = self._api.request("config", timeout_s=TIMEOUT_S)["state"]
        except RefusedError:
            raise
        except UnconfirmedError as error:  # no command has been sent yet
            raise ConnectionError(str(error)) from error
        if state != "RUNNING":
            raise ConnectionError("Home Assistant is starting or stopping")

    def _run_intent(self, message: Message) -> None:
        name = message.command.intent.name
        body = {"name": name, "data": intent_slots(message.command), "assistant": "conversation"}
        try:
            reply = self._api.request("intent/handle", body | {"language": "en"})
        except RefusedError as error:
            # That is its answer to an intent that it does not know; an automation has the event.
            if error.status != 500 or not self._settings.events:
                raise
            if name not in self._unknown:
                self._unknown.add(name)
                log.warning("%s: it cannot run %s, so only the event was fired", self.name, name)
            return
        if reply.get("response_type") == "error":
            speech = reply["speech"]["plain"]["speech"]
            raise UnconfirmedError(f"Home Assistant could not do it: {speech}")

    def _session(self) -> None:
        with self._api.session(self._on_event) as session:
            for kind in (CONTEXT, "call_service", *CHANGES):
                session.call("subscribe_events", event_type=kind)
            self._reread_at = 0.0
            while not self._closing.is_set():
                if time.monotonic() >= self._reread_at:
                    is_first, self._reread_at = not self._reread_at, time.monotonic() + REREAD_S
                    home = remember(self._settings, read_home(session))
                    self._site.recognizer.set_assist(Assist(home, self._settings.stock_sentences))
                    if is_first:
                        self._connected()
                if report := self._health_to_show():
                    self._show(report)
                session.wait(POLL_S)
            with contextlib.suppress(OSError):
                self._show({"state": "offline", "problems": {}})

    def _show(self, report: dict[str, Any]) -> None:
        attributes = {"friendly_name": "uvplugin", "problems": report["problems"]}
        self._api.request(f"states/{SENSOR}", {"state": report["state"], "attributes": attributes})

    def _on_event(self, event: dict[str, Any]) -> None:
        kind, data = event["event_type"], event["data"]
        if kind == CONTEXT:
            self._switch(data)
        elif kind in CHANGES:
            self._reread_at = min(self._reread_at, time.monotonic() + SETTLE_S)
        elif data.get("domain") in ("tts", "assist_satellite"):
            text = (data.get("service_data") or {}).get("message")
            if isinstance(text, str) and text != self._own_text:  # a question knows its own echo
                self._site.speech.begin(self, speaking_s(text) + SYNTHESIS_S)
