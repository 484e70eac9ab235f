"""Makes the recipients that the configuration names."""

import functools
from collections.abc import Callable

from uvplugin.config import Config
from uvplugin.hosts.direct.notify import Contact
from uvplugin.hosts.direct.run import Programs
from uvplugin.hosts.direct.webhook import Webhook
from uvplugin.hosts.home_assistant.host import HomeAssistant
from uvplugin.hosts.mqtt import MqttHost
from uvplugin.hosts.ovos.bus import OvosBus
from uvplugin.hosts.recipient import Recipient

NOWHERE = "calls for help go nowhere; set up hosts.notify, or another host that takes them"


def recipient_makers(config: Config) -> dict[str, Callable[[], Recipient]]:
    """Returns a factory for each name, with the hubs in the order that they are asked to speak."""
    makers: dict[str, Callable[[], Recipient]] = {}
    for kind in (HomeAssistant, OvosBus, MqttHost, Webhook, Programs):
        if settings := getattr(config.hosts, kind.name):
            makers[kind.name] = functools.partial(kind, settings)
    if notify := config.hosts.notify:
        for number, url in enumerate(notify.urls, 1):
            name = f"notify {number}"
            makers[name] = functools.partial(Contact, name, url, notify.intents)
    if acknowledge := config.acknowledge:
        for number, url in enumerate(acknowledge.second_contact, 1):
            name = f"second contact {number}"
            makers[name] = functools.partial(Contact, name, url, is_second=True)
    return makers
