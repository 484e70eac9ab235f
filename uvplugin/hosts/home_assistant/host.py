"""Keeps a session with Home Assistant, to follow its names and events and to speak through it."""

import time
from typing import Any

from uvplugin.config.hosts import HomeAssistantSettings
from uvplugin.dialogue.host_speech import ESTIMATED_SLACK_S, LONGEST_S, speaking_s
from uvplugin.grammar.loader import Assist
from uvplugin.hosts.home_assistant.api import Api, Session
from uvplugin.hosts.home_assistant.commands import Commands
from uvplugin.hosts.home_assistant.names import SATELLITE, home_of, read_home, read_states, remember
from uvplugin.hosts.host import POLL_S, Host, HostContext
from uvplugin.hosts.message import Message

ACKNOWLEDGE_EVENT = "uvplugin_acknowledge"
CONTEXT_EVENT = "uvplugin_context"
SENSOR = "sensor.uvplugin"
CHANGES = tuple(f"{kind}_registry_updated" for kind in ("entity", "device", "area", "floor"))
SETTLE_S = 0.2  # changes come in bursts
REREAD_S = 30.0  # entities without a unique id change with no event


class HomeAssistant(Host):
    name = "home_assistant"
    unproven = "Home Assistant shows that a script or a listener took the call, but not what it did"

    def __init__(self, settings: HomeAssistantSettings) -> None:
        super().__init__()
        self._settings = settings
        self._api = Api(settings)
        self._reread_at = 0.0
        self._own_text: str | None = None
        self._commands = Commands(self._api, settings)
        self.can_speak = settings.speaker is not None

    def start(self, context: HostContext) -> None:
        known = context.recognizer.engine.intent_set.scope.home.locations  # in case it stays down
        context.note_satellites({name: False for name in known if name.startswith(SATELLITE)})
        super().start(context)

    def check(self) -> str:
        with self._api.session() as session:
            home, version = read_home(session), session.call("get_config")["version"]
        counts = f"{len(home.entities)} exposed entities, {len(home.areas)} areas"
        return f"Home Assistant {version} gives {counts} and {len(home.floors)} floors"

    def send(self, message: Message) -> None:
        self._commands.send(message, is_handled=message.handled_by == self.name)

    def say(self, text: str) -> None:
        speaker, self._own_text = self._settings.speaker or "", text
        if not speaker.startswith("media_player."):
            with self._speech.during(text):
                return self.announce(speaker, text)
        self._check_available(speaker)
        target = {"entity_id": self._settings.tts, "media_player_entity_id": speaker}
        self._api.request("services/tts/speak", target | {"message": text})

    def announce(self, satellite: str, text: str) -> None:
        """Returns when the satellite has finished."""
        self._own_text = text
        self._check_available(satellite)
        data = {"entity_id": satellite, "message": text, "preannounce": False}
        self._api.request("services/assist_satellite/announce", data, LONGEST_S)

    def converse(self, satellite: str, question: str) -> None:
        """Has the satellite ask, and then listen without a wake word."""
        data = {"entity_id": satellite, "start_message": question, "preannounce": False}
        self._api.request("services/assist_satellite/start_conversation", data, LONGEST_S)

    @property
    def is_connected(self) -> bool:
        return self.name not in self._health.report["problems"]

    def _check_available(self, entity_id: str) -> None:
        """A service call for an entity that is not there succeeds, and does nothing."""
        if self._api.request(f"states/{entity_id}")["state"] == "unavailable":
            raise ConnectionError(f"{entity_id} is unavailable")

    def _session(self) -> None:
        with self._api.session(self._on_event) as session:
            for kind in (ACKNOWLEDGE_EVENT, CONTEXT_EVENT, "call_service", *CHANGES):
                session.call("subscribe_events", event_type=kind)
            self._read_home(session)
            self._serve(lambda: self._poll(session), self._show)

    def _poll(self, session: Session) -> None:
        session.wait(POLL_S)
        if time.monotonic() >= self._reread_at and not self._closing.is_set():
            self._read_home(session)

    def _read_home(self, session: Session) -> None:
        self._reread_at = time.monotonic() + REREAD_S
        states = read_states(session)
        found = (state for state in states if state["entity_id"].startswith(SATELLITE))
        self._context.note_satellites({s["entity_id"]: s["state"] != "unavailable" for s in found})
        home = remember(self._settings, home_of(session, states))
        self._context.recognizer.set_assist(Assist(home, self._settings.stock_sentences))

    def _show(self, report: dict[str, Any]) -> None:
        attributes = {"friendly_name": "uvplugin", "problems": report["problems"]}
        self._api.request(f"states/{SENSOR}", {"state": report["state"], "attributes": attributes})

    def _on_event(self, event: dict[str, Any]) -> None:
        kind, data = event["event_type"], event["data"]
        if kind == CONTEXT_EVENT:
            self._switch(data)
        elif kind == ACKNOWLEDGE_EVENT:
            self._acknowledge(data)
        elif kind in CHANGES:
            self._reread_at = min(self._reread_at, time.monotonic() + SETTLE_S)
        elif data.get("domain") in ("tts", "assist_satellite"):
            self._track_speech(data.get("service_data") or {})

    def _track_speech(self, request: dict[str, Any]) -> None:
        for key in ("message", "start_message", "question"):
            if isinstance(text := request.get(key), str):
                self._speech.expect(object(), text)
                if key == "message" and text != self._own_text:  # a question knows its own echo
                    self._speech.begin(self, speaking_s(text) + ESTIMATED_SLACK_S)
