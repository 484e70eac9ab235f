"""Notifies a person through one of Apprise's services."""

import logging
from collections.abc import Collection
from typing import Any

from uvplugin.config.secrets import Secret
from uvplugin.errors import import_extra
from uvplugin.hosts import wording
from uvplugin.hosts.message import Message, Notice
from uvplugin.hosts.recipient import Recipient, UnconfirmedError


class Contact(Recipient):
    is_contact = is_slow = True
    longest_pause_s = 30.0

    def __init__(
        self, name: str, url: Secret, intents: Collection[str] = (), is_second: bool = False
    ) -> None:
        self._apprise = import_extra("apprise", "hosts.notify", "notify")
        logging.getLogger("apprise").propagate = False  # its messages may quote the URL
        self.name, self.is_second_contact = name, is_second
        self._url = url.read()
        self._intents = intents
        if len(services := self._notifier()) != 1:
            raise url.source.error("expected one Apprise URL there, such as ntfys://ntfy.sh/TOPIC")
        self._service = str(services[0].service_name)
        self.unproven = f"{self._service} shows that it took the call, but not that anyone saw it"

    def check(self) -> str:
        return f"the URL is one for {self._service}"

    def takes(self, intent: str, is_urgent: bool) -> bool:
        return is_urgent or intent in self._intents

    def send(self, message: Message) -> None:
        kind = "failure" if message.urgent else "info"
        self._notify(wording.title(message), wording.body(message), kind)

    def tell(self, notice: Notice) -> None:
        self._notify(notice.title, notice.text, "warning")

    def _notifier(self) -> Any:
        """Makes a new one for each message, as several may be sent at the same time."""
        asset = self._apprise.AppriseAsset(async_mode=False, http_redirects=False)
        return self._apprise.Apprise(self._url, asset=asset)

    def _notify(self, title: str, text: str, kind: str) -> None:
        # Given as plain text, it is escaped for a service that reads HTML.
        if not self._notifier().notify(text, title, kind, body_format="text"):
            raise UnconfirmedError(f"{self._service} did not take it")
