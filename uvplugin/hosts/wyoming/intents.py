"""The intent stage: from a transcript of ours to what Home Assistant is to do or say."""

import functools
import time
from typing import Any

from wyoming.error import Error
from wyoming.event import Event
from wyoming.handle import Handled, NotHandled
from wyoming.intent import Entity, Intent, NotRecognized

from uvplugin.hosts.desk import Desk
from uvplugin.hosts.home_assistant.host import HomeAssistant
from uvplugin.hosts.home_assistant.slots import intent_slots, response
from uvplugin.hosts.host import in_background
from uvplugin.hosts.service import Service
from uvplugin.live.dialogue import Act, Ask, Refuse

UNVERIFIED = "I only act on commands that I have just heard."
HANDOVER_S = 0.3  # for the satellite's run to end; the question would cancel it


class IntentStage:
    def __init__(self, desk: Desk, service: Service) -> None:
        self._desk = desk
        self._service = service
        self._api = next((h for h in service.hosts if isinstance(h, HomeAssistant)), None)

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
        if (ticket := self._desk.claim(text)) is None:
            return NotRecognized(UNVERIFIED).event()
        vocabulary = self._service.recognizer.engine.vocabulary
        satellite, device = (str(context.get(key) or "") for key in ("satellite_id", "device_id"))
        area = vocabulary.scope.home.area_of(satellite, device)
        match self._desk.resolve(ticket, satellite or device or None, area and area.id):
            case Act(verdict):
                command = self._service.deliver(verdict, ticket.time, HomeAssistant.name).command
                entities = [Entity(*slot) for slot in intent_slots(command).items()]
                return Intent(command.intent.name, entities, response(command, vocabulary)).event()
            case Ask(question):
                # A reply never reopens the satellite's microphone; only this service call does.
                if (
                    self._api
                    and self._api.is_connected
                    and satellite in vocabulary.scope.home.conversing
                ):
                    in_background(functools.partial(self._converse, self._api, satellite, question))
                    return Handled("").event()
                return Handled(question).event()
            case Refuse(why):
                return NotHandled(why).event()
        return NotRecognized("").event()

    def _converse(self, api: HomeAssistant, satellite: str, question: str) -> None:
        time.sleep(HANDOVER_S)
        try:
            api.converse(satellite, question)
        except OSError as error:
            self._desk.drop(satellite, f"{satellite} could not ask ({error})")
