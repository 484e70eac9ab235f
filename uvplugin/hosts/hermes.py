"""Builds the topics and the intent message of Hermes, as rhasspy-hermes 0.6 reads them."""

import re
from typing import Any
from urllib.parse import quote

from uvplugin.grammar.command import written
from uvplugin.hosts.message import Message

SAY, SAY_FINISHED = "hermes/tts/say", "hermes/tts/sayFinished"
TOGGLE_OFF, TOGGLE_ON = "hermes/hotword/toggleOff", "hermes/hotword/toggleOn"
SPEECH_TOPICS = (SAY, SAY_FINISHED, TOGGLE_OFF, TOGGLE_ON)
PLAYING = ("ttsSay", "playAudio")  # the reasons for a toggle that mean sound from the loudspeaker


def intent_topic(intent: str) -> str:
    """Escapes the name, so that it stays one level of the topic and is no wildcard."""
    return "hermes/intent/" + re.sub(r"[/+#%\x00-\x1f\x7f-\x9f]", lambda m: quote(m[0], ""), intent)


def intent(message: Message, site_id: str) -> dict[str, Any]:
    result = message.result
    return {
        "input": result.text,
        "rawInput": result.text,
        "intent": {"intentName": result.intent, "confidenceScore": result.confidence},
        "slots": [_slot(message, *slot) for slot in result.slot_confidence.items()],
        "asrConfidence": result.confidence,
        "siteId": site_id,
        "sessionId": None,
        "id": message.id,
        "time": message.time,
    } | message.call_fields


def _slot(message: Message, name: str, confidence: float) -> dict[str, Any]:
    value, words = message.result.slots[name], message.command.words if message.command else []
    said = [at for at, word in enumerate(words) if word.slot == name]
    text = written([words[at] for at in said])
    end = len(written(words[: said[-1] + 1])) if said else 0
    return {
        "entity": name,
        "slotName": name,
        "rawValue": text,
        "value": {"kind": "Number" if type(value) in (int, float) else "Unknown", "value": value},
        "confidence": confidence,
        "range": {"start": end - len(text), "end": end},
    }
