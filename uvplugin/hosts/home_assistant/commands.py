"""Delivers a command to Home Assistant, as an event and as an intent."""

import logging
from collections import deque
from collections.abc import Collection
from typing import Any

from uvplugin.config.hosts import HomeAssistantSettings
from uvplugin.hosts.home_assistant.api import Api, RefusedError
from uvplugin.hosts.home_assistant.slots import message_slots
from uvplugin.hosts.host import TIMEOUT_S
from uvplugin.hosts.message import Message
from uvplugin.hosts.recipient import MAX_WAITING, UnconfirmedError
from uvplugin.util.background import in_background, is_done

EVENT = "uvplugin_command"
# These listen to every event, as AppDaemon does, but only to store it.
ARCHIVES = frozenset({"recorder", "azure_data_explorer"})
UNKNOWN_INTENT = 500  # also its answer when a script fails
# It answers when the intent's script has ended, and stops the script if we hang up before.
STARTED_S, SCRIPT_S = 1.5, 3600.0

log = logging.getLogger(__name__)


class Commands:
    def __init__(self, api: Api, settings: HomeAssistantSettings) -> None:
        self._api = api
        self._settings = settings
        self._fired: deque[tuple[str, int]] = deque(maxlen=MAX_WAITING)
        self._unknown: set[str] = set()

    def send(self, message: Message, is_handled: bool) -> None:
        """Raises unless something takes it. ``is_handled`` if Assist already runs the intent."""
        if is_handled and not self._settings.events:
            return
        components = self._check_running().get("components", ())
        message.check_time()
        try:
            is_taken = self._settings.events and self._fire(message, components)
            if self._settings.intents and not is_handled:
                message.check_time()
                is_taken |= self._run_intent(message)
        except OSError as error:
            raise UnconfirmedError(str(error)) from error
        if not (is_taken or is_handled):
            raise UnconfirmedError(f"neither an intent nor an automation on {EVENT} took it")

    def _fire(self, message: Message, components: Collection[str]) -> bool:
        """Fires the event unless it has been taken already. Returns whether anything listens."""
        if (key := (message.id, message.call.repeat if message.call else 0)) not in self._fired:
            self._api.request(f"events/{EVENT}", message.fields)
            counts = {row["event"]: row["listener_count"] for row in self._api.request("events")}
            if EVENT in counts or counts.get("*", 0) > len(ARCHIVES.intersection(components)):
                self._fired.append(key)
        return key in self._fired

    def _run_intent(self, message: Message) -> bool:
        name, slots = message.intent, message_slots(message)
        body = {"name": name, "data": slots, "assistant": "conversation", "language": "en"}
        running = in_background(lambda: self._api.request("intent/handle", body, SCRIPT_S))
        if not is_done(running, STARTED_S):
            self._check_running()
            return True
        try:
            reply = running.result()
        except RefusedError as error:
            if error.status != UNKNOWN_INTENT:
                raise
            if name not in self._unknown:
                self._unknown.add(name)
                log.warning("home_assistant: it has no intent %s, or its script fails", name)
            return False
        if reply.get("response_type") == "error":
            speech = reply["speech"]["plain"]["speech"]
            raise UnconfirmedError(f"Home Assistant could not do it: {speech}")
        return True

    def _check_running(self) -> dict[str, Any]:
        """Returns the configuration, or raises during start-up, when no automation gets events."""
        try:
            config = self._api.request("config", timeout_s=TIMEOUT_S)
        except RefusedError:
            raise
        except UnconfirmedError as error:  # no command has been sent yet
            raise ConnectionError(str(error)) from error
        if config["state"] != "RUNNING":
            raise ConnectionError("Home Assistant is starting or stopping")
        return config
