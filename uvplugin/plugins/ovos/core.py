"""Provides the plugins for ovos-core. They only relay what the listener's plugin decides."""

import functools
import uuid
from typing import Any

from ovos_bus_client.message import Message
from ovos_bus_client.session import SessionManager
from ovos_plugin_manager.templates.pipeline import IntentHandlerMatch, PipelinePlugin
from ovos_plugin_manager.templates.transformers import IntentTransformer
from ovos_utils.log import LOG

from uvplugin.hosts.ovos.protocol import CLAIM, GUARD, HANDLED, skill_of

CLAIM_S = 1.5
BLOCKED, PROBE = "complete_intent_failure", f"{GUARD}.probe"


class VerifiedMatch(IntentHandlerMatch):
    pass


class Pipeline(PipelinePlugin):
    def match(self, utterances: list[str], lang: str, message: Message) -> VerifiedMatch | None:
        # Utterance transformers may have rewritten the utterances, but not the transcriptions.
        text = (message.context.get("transcriptions") or [utterances or [""]])[0][0]
        device, reply_to = SessionManager.get(message).session_id, f"{CLAIM}.{uuid.uuid4()}"
        claim = Message(CLAIM, {"text": text, "device": device, "reply_to": reply_to})
        reply = self.bus.wait_for_response(claim, reply_to, CLAIM_S)
        if reply is None or reply.data["messages"] is None:
            return None
        *others, last = reply.data["messages"]
        kind, data, context = last["type"], last["data"], last["context"]
        message.context |= {key: context[key] for key in ("id", "time") if key in context}
        for other in others:
            self.bus.emit(message.reply(other["type"], other["data"]))
        if kind != HANDLED and skill_of(kind) is None:  # a skill would say so itself
            self.bus.emit(message.reply(HANDLED))
        said = data.get("utterance") or data.get("text") or ""
        return VerifiedMatch(kind, data, skill_of(kind), said)


class Guard(IntentTransformer):
    """Keeps a general recogniser's text from the mapped skills, whichever pipeline matched it."""

    def __init__(self, config: dict[str, Any] | None = None) -> None:
        super().__init__("uvplugin-guard", priority=0, config=config)  # the last to run
        self._types: frozenset[str] = frozenset()

    def bind(self, bus: Any = None) -> None:
        super().bind(bus)
        self.bus.on(GUARD, self._guard)

    def transform(self, intent: IntentHandlerMatch) -> IntentHandlerMatch:
        blocked = IntentHandlerMatch(BLOCKED, {}, None, intent.utterance)
        if intent.match_type == PROBE:
            return blocked
        skills = set(filter(None, map(skill_of, self._types)))
        named = {intent.skill_id, skill_of(intent.match_type or "")}
        is_guarded = intent.match_type in self._types or named & skills
        if isinstance(intent, VerifiedMatch) or not is_guarded:
            return intent
        LOG.warning(f"uvplugin: {intent.match_type} answers to verified commands only")
        self.bus.emit(Message(HANDLED))
        return blocked

    def _guard(self, message: Message) -> None:
        self._types = frozenset(message.data["types"])
        self.bus.emit(message.response({"works": self._works}))

    @functools.cached_property
    def _works(self) -> bool:
        """Some releases discard what a transformer makes of a match, so ovos-core's is tried."""
        try:
            from ovos_core.transformers import IntentTransformersService

            service = IntentTransformersService(self.bus, {"intent_transformers": {}})
            service.loaded_plugins = {self.name: self}
            return service.transform(IntentHandlerMatch(PROBE, {}, None, "")).match_type == BLOCKED
        except Exception:  # whatever has changed there, the guard is not shown to work
            LOG.exception("uvplugin: the guard cannot be tried")
            return False
