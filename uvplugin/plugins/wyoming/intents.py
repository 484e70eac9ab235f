"""Turns one of our transcripts into what Home Assistant is to do or say."""

import functools
import logging
import time
import weakref
from typing import Any

from wyoming.error import Error
from wyoming.event import Event
from wyoming.handle import Handled, NotHandled
from wyoming.intent import Entity, Intent, NotRecognized

from uvplugin.delivery.calls.call import Call
from uvplugin.dialogue.dialogue import Ask, Refuse
from uvplugin.dialogue.prompts import CALLED
from uvplugin.hosts.home_assistant.host import HomeAssistant
from uvplugin.hosts.home_assistant.names import SATELLITE
from uvplugin.hosts.home_assistant.slots import message_slots, response
from uvplugin.hosts.message import Message
from uvplugin.service.conversation import Origin
from uvplugin.service.handoff import TranscriptHandoff
from uvplugin.service.service import Service
from uvplugin.util.background import in_background

UNVERIFIED = "I only act on commands that I have just heard."
HANDOVER_S = 0.3  # for the satellite's run to end; the question would cancel it
CALL_OUTCOME_S = 3.0  # how long the reply to a call for help waits for its delivery

log = logging.getLogger(__name__)


class IntentStage:
    def __init__(self, handoff: TranscriptHandoff, service: Service) -> None:
        self._handoff = handoff
        self._service = service
        self._api = next((h for h in service.hosts if isinstance(h, HomeAssistant)), None)
        settings = service.config.hosts.home_assistant
        # Only the API shows whether a call's intent ran, so it is preferred to the pipeline.
        self._runs_calls = not (settings and settings.intents)
        self._run_calls: weakref.WeakSet[Call] = weakref.WeakSet()
        if self._api:
            service.dispatch.voice.at_device = self._announce

    @property
    def health(self) -> str:
        return self._service.health.summary

    def switch(self, request: Any) -> Event:
        contexts = self._service.recognizer.contexts
        try:
            contexts.apply(request)
        except ValueError as error:
            return Error(str(error)).event()
        return Event("uvplugin-context", {"active": sorted(contexts.active)})

    def answer(self, text: str, context: dict[str, Any]) -> Event:
        """Home Assistant names the device and the satellite's entity, but not their area."""
        if (transcript := self._handoff.claim(text)) is None:
            return NotRecognized(UNVERIFIED).event()
        service = self._service
        satellite, device = (str(context.get(key) or "") for key in ("satellite_id", "device_id"))
        area = service.recognizer.engine.intent_set.scope.home.area_of(satellite, device)
        name = area.names[0] if area else satellite or service.config.area
        origin = Origin(area and area.id, name, satellite or device or None)
        can_hold_call = all(map(service.dispatch.takers_of_call, service.call_intents))
        events = self._handoff.resolve(transcript, origin, CALL_OUTCOME_S, can_hold_call)
        # A run carries one thing. A call that has other ways to go leaves it to a command.
        match events:
            case [Call() as call, *others] if not (others and can_hold_call):
                if others:
                    self._handoff.drop(origin.device, "a call for help came first")
                    log.error("a run of Assist carries a call for help, and nothing beside it")
                return self._report(call, is_only_way=not can_hold_call)
            case [*_, Message() as message]:
                return self._intent(message)
            case [*_, Ask(question)]:
                return self._ask(question, satellite)
            case [*_, Call() as call]:
                return self._report(call, is_only_way=False)
            case [*_, Refuse(why)]:
                return NotHandled(self._spoken(why)).event()
        return NotRecognized("").event()

    def _intent(self, message: Message, reply: str | None = None) -> Event:
        intent_set, command = self._service.recognizer.engine.intent_set, message.command
        entities = [Entity(*slot) for slot in message_slots(message).items()]
        template = response(command, intent_set) if command else None
        return Intent(message.intent, entities, template or reply).event()

    def _report(self, call: Call, is_only_way: bool) -> Event:
        calls = self._service.dispatch.calls
        if not (self._runs_calls or is_only_way) or call in self._run_calls:
            return Handled(self._spoken(calls.news(call))).event()
        self._run_calls.add(call)
        if is_only_way:
            calls.settle(call, HomeAssistant.name)
        return self._intent(call.message(), self._spoken(CALLED))  # spoken only if the intent runs

    def _ask(self, question: str, satellite: str) -> Event:
        """A reply never reopens the satellite's microphone; only a service call does."""
        conversing = self._service.recognizer.engine.intent_set.scope.home.conversing
        if self._api and self._api.is_connected and satellite in conversing:
            in_background(functools.partial(self._converse, self._api, satellite, question))
            return Handled("").event()
        return Handled(self._spoken(question)).event()

    def _spoken(self, reply: str) -> str:
        """Registers a reply as host speech, since a satellite in another room may hear it."""
        self._service.speech.expect(object(), reply)
        return reply

    def _announce(self, device: str, text: str) -> None:
        if not (self._api and device.startswith(SATELLITE)):
            raise ConnectionError("it is no satellite")
        time.sleep(HANDOVER_S)
        self._api.announce(device, text)

    def _converse(self, api: HomeAssistant, satellite: str, question: str) -> None:
        time.sleep(HANDOVER_S)
        try:
            api.converse(satellite, question)
        except OSError as error:
            self._handoff.drop(satellite, f"{satellite} could not ask ({error})")
