"""Sends a server one JSON POST for each command."""

import dataclasses
from typing import Any
from urllib.parse import quote

from uvplugin.config.direct import WebhookSettings, read_url
from uvplugin.config.placeholders import filled
from uvplugin.config.secrets import Secret
from uvplugin.hosts.host import tls_context
from uvplugin.hosts.http import REPLY_S, connected, request
from uvplugin.hosts.message import Message, Notice
from uvplugin.hosts.recipient import Recipient, UnconfirmedError

_IN_HEADER = "".join(map(chr, range(0x20, 0x7F))).replace("%", "")


class Webhook(Recipient):
    name = "webhook"
    is_slow = True
    longest_pause_s = 10.0

    def __init__(self, settings: WebhookSettings) -> None:
        self._settings = settings
        self._address, self._target = read_url(settings.url)
        secrets = {name: one for name, one in settings.headers.items() if isinstance(one, Secret)}
        self._secret_headers = {name: secret.read() for name, secret in secrets.items()}
        for name, text in self._secret_headers.items():
            if not text.isascii():
                raise secrets[name].source.error("expected ASCII there, as it goes into a header")
        self._tls = tls_context(settings.ca_file) if self._address.is_tls else None
        self.is_contact = settings.contact

    def check(self) -> str:
        with connected(self._address, self._tls, REPLY_S):
            return f"the server accepts a connection{', over TLS' * self._address.is_tls}"

    def takes(self, intent: str, is_urgent: bool) -> bool:
        return self._settings.intents is None or intent in self._settings.intents

    def send(self, message: Message) -> None:
        self._post(message.fields, message.values, message)

    def tell(self, notice: Notice) -> None:
        self._post(dataclasses.asdict(notice), {})

    def _post(self, body: Any, values: dict[str, Any], message: Message | None = None) -> None:
        target = filled(self._target, values, _in_url)
        headers = {
            name: filled(value, values, lambda text: quote(text, _IN_HEADER))
            for name, value in self._settings.headers.items()
            if isinstance(value, str)
        }
        with connected(self._address, self._tls, REPLY_S) as connection:
            if message:
                message.check_time()
            status, _ = request(connection, target, headers | self._secret_headers, body, REPLY_S)
        if status in (401, 403) and (message is None or message.call):
            raise PermissionError(f"the server answered {status}")
        if not 200 <= status < 300:
            raise UnconfirmedError(f"the server answered {status}")


def _in_url(text: str) -> str:
    """Encodes dots twice if they stand alone, as servers read even "%2E%2E" as a step up."""
    return quote(text, "") if text.strip(".") else text.replace(".", "%252E")
