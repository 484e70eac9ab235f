"""Reads the ``hosts`` section of config.yaml."""

import ipaddress
import re
from collections.abc import Iterable
from dataclasses import dataclass, field
from pathlib import Path

from uvplugin.config import direct
from uvplugin.config.address import Address
from uvplugin.config.secrets import SECRET, Secret
from uvplugin.yaml_schema.node import Node
from uvplugin.yaml_schema.schema import (
    FILE,
    FLAG,
    SCALAR,
    TEXT,
    Fields,
    Schema,
    leaf,
    list_of,
    map_of,
    record,
)

OVOS_URL = "ws://127.0.0.1:8181/core"
MQTT_URL = "mqtt://127.0.0.1:1883"
HOME_ASSISTANT_URL = "http://127.0.0.1:8123"
WYOMING_URI = "tcp://127.0.0.1:10300"

Network = ipaddress.IPv4Network | ipaddress.IPv6Network


@dataclass(frozen=True)
class OvosSettings:
    url: Address = field(default_factory=lambda: Address.parse(OVOS_URL, OVOS_URL))
    skills: dict[str, str] = field(default_factory=dict)  # intent to message type
    general_stt: str | None = None
    questions: bool = True


@dataclass(frozen=True)
class MqttSettings:
    url: Address = field(default_factory=lambda: Address.parse(MQTT_URL, MQTT_URL))
    site_id: str = "default"
    username: str | None = None
    password: Secret | None = None
    ca_file: Path | None = None
    cert_file: Path | None = None
    key_file: Path | None = None
    questions: bool = True


@dataclass(frozen=True)
class HomeAssistantSettings:
    url: Address = field(
        default_factory=lambda: Address.parse(HOME_ASSISTANT_URL, HOME_ASSISTANT_URL)
    )
    token: Secret | None = None
    ca_file: Path | None = None
    stock_sentences: bool = False
    events: bool = True
    intents: bool = True
    speaker: str | None = None
    tts: str | None = None


@dataclass(frozen=True)
class WyomingSettings:
    uri: Address = field(default_factory=lambda: Address.parse(WYOMING_URI, WYOMING_URI))
    allow: tuple[Network, ...] = ()


@dataclass(frozen=True)
class Hosts:
    ovos: OvosSettings | None = None
    mqtt: MqttSettings | None = None
    home_assistant: HomeAssistantSettings | None = None
    wyoming: WyomingSettings | None = None
    notify: direct.NotifySettings | None = None
    webhook: direct.WebhookSettings | None = None
    run: direct.RunSettings | None = None

    @property
    def named_intents(self) -> dict[str, Iterable[str]]:
        """The intents that the settings refer to, by the key that names them."""
        return {
            "ovos.skills": self.ovos.skills if self.ovos else (),
            "notify.intents": self.notify.intents if self.notify else (),
            "webhook.intents": (self.webhook and self.webhook.intents) or (),
            "run": self.run.programs if self.run else (),
        }


def _mqtt(fields: Fields) -> MqttSettings:
    settings = MqttSettings(**fields)
    if settings.password and not settings.username:
        raise fields.node.error("expected 'username' beside 'password'")
    if (settings.ca_file or settings.cert_file) and not settings.url.is_tls:
        raise fields.node.error("expected a URL that begins with mqtts:// beside a certificate")
    return settings


def _home_assistant(fields: Fields) -> HomeAssistantSettings:
    settings = HomeAssistantSettings(**fields)
    if not (settings.events or settings.intents):
        raise fields.node.error("expected 'events' or 'intents' to be true")
    if (settings.speaker or "").startswith("media_player") and not settings.tts:
        raise fields.node.error("expected 'tts' beside a media player as 'speaker'")
    if settings.ca_file and not settings.url.is_tls:
        raise fields.node.error("expected a URL that begins with https:// beside a certificate")
    return settings


def _address(example: str) -> Schema:
    def read(node: Node) -> Address:
        try:
            return Address.parse(node.text(), example)
        except ValueError as error:
            raise node.error(str(error)) from None

    return leaf(read, {"type": "string", "default": example})


def _matching(pattern: str, wanted: str) -> Schema:
    def read(node: Node) -> str:
        if not re.fullmatch(pattern, node.text()):
            raise node.expected(wanted)
        return node.text()

    return leaf(read, SCALAR | {"pattern": f"^{pattern}$"}).about(wanted.capitalize())


def _network(node: Node) -> Network:
    try:
        return ipaddress.ip_network(node.text(), strict=False)
    except ValueError:
        raise node.expected("an IP address, or a network like 192.0.2.0/24") from None


_OVOS = {
    "url": _address(OVOS_URL),
    "skills": map_of(TEXT).then(dict).about("For each intent, the message type of its skill"),
    "general_stt": TEXT,
    "questions": FLAG,
}
_MQTT = {
    "url": _address(MQTT_URL),
    "site_id": _matching(r"[^/+#\x00-\x1f]+", "a name without /, + or #"),
    "username": TEXT,
    "password": SECRET,
    **dict.fromkeys(("ca_file", "cert_file", "key_file"), FILE),
    "questions": FLAG,
}
_HOME_ASSISTANT = {
    "url": _address(HOME_ASSISTANT_URL),
    "token": SECRET,
    "ca_file": FILE,
    **dict.fromkeys(("stock_sentences", "events", "intents"), FLAG),
    "speaker": _matching(
        r"(assist_satellite|media_player)\.\w+", "the id of a satellite or a media player"
    ),
    "tts": _matching(r"tts\.\w+", "an entity id like tts.piper"),
}
_WYOMING = {"uri": _address(WYOMING_URI), "allow": list_of(leaf(_network)).then(tuple)}
_HOSTS = {
    "ovos": record(_OVOS).then(lambda fields: OvosSettings(**fields)),
    "mqtt": record(_MQTT).then(_mqtt),
    "home_assistant": record(_HOME_ASSISTANT, required=["token"]).then(_home_assistant),
    "wyoming": record(_WYOMING).then(lambda fields: WyomingSettings(**fields)),
    "notify": direct.NOTIFY.about("People to tell, as Apprise URLs"),
    "webhook": direct.WEBHOOK,
    "run": direct.RUN,
}
HOSTS = record(_HOSTS, kept=_HOSTS).then(lambda fields: Hosts(**fields))
