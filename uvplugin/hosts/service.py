"""A live recogniser joined to the configured hosts: what `listen`, `serve` and the plugin share."""

import functools
import logging
import subprocess
import threading
import time
from collections.abc import Callable
from concurrent.futures import Future

from uvplugin.audio.alarm import sound_alarm
from uvplugin.config import Config
from uvplugin.hosts.delivery import Message, Outbox
from uvplugin.hosts.home_assistant.host import HomeAssistant
from uvplugin.hosts.host import Host, Site, in_background
from uvplugin.hosts.mqtt import MqttHost
from uvplugin.hosts.ovos.bus import OvosBus
from uvplugin.hosts.setup import assist_for
from uvplugin.live.dialogue import Dialogue
from uvplugin.live.health import Health
from uvplugin.live.host_speech import LONGEST_S, HostSpeech
from uvplugin.live.recognizer import LiveRecognizer
from uvplugin.live.systemd import Supervisor
from uvplugin.result import Result
from uvplugin.verdict import Verdict

ALARM_EVERY_S = 20.0
UNDELIVERED = "Your call has not got through."

log = logging.getLogger(__name__)


def host_makers(config: Config) -> dict[str, Callable[[], Host]]:
    """For the configured hosts, in the order in which they are asked to speak."""
    kinds = {kind: getattr(config.hosts, kind.name) for kind in (HomeAssistant, OvosBus, MqttHost)}
    return {kind.name: functools.partial(kind, given) for kind, given in kinds.items() if given}


class Service:
    def __init__(
        self,
        config: Config,
        own: Host | None = None,
        show: Callable[[Result], None] | None = None,
        hears_hosts: bool = True,
    ) -> None:
        """``own`` stands in for the host of its name. ``show`` gets every command.

        ``hears_hosts`` is false for a recording, and for satellites: they are deaf as they speak.
        """
        self.config = config
        self.hosts = [
            own if own and own.name == name else make()
            for name, make in host_makers(config).items()
        ]
        self.health = Health()
        self.speech = HostSpeech()
        self._hosts_speech = self.speech if hears_hosts else HostSpeech()
        self.stopping = threading.Event()
        self.recognizer = LiveRecognizer(
            config.intents,
            config.model,
            self.health,
            config.area,
            assist_for(config),
            config.settings,
        )
        self._show = show
        self._supervisor = Supervisor() if own is None else None  # a plugin's process is not ours
        self._outboxes = [Outbox(host.name, host.send, self.alarm) for host in self.hosts]
        self._next_alarm = 0.0

    def start(self) -> None:
        if ovos := self.config.hosts.ovos:
            for name in sorted(ovos.skills.keys() - self.recognizer.intents):
                log.warning("hosts.ovos.skills names %s, which is no intent", name)
        for host in self.hosts:
            host.start(Site(self.recognizer, self._hosts_speech, self.health))
        for host in self.hosts:
            host.wait_for_first_try()
        if supervisor := self._supervisor:
            self.health.watch(lambda: supervisor.notify("STATUS", self.health.summary))
            supervisor.notify("STATUS", self.health.summary)
            supervisor.notify("READY")

    def close(self) -> int:
        """Returns how many commands were not delivered."""
        self.stopping.set()
        if self._supervisor:
            self._supervisor.notify("STOPPING")
        n_lost = sum(outbox.close() for outbox in self._outboxes)
        for host in self.hosts:
            host.close()
        self.recognizer.close()
        return n_lost

    def tick(self) -> None:
        self.health.forget_passed()
        if self._supervisor:
            self._supervisor.beat()

    def dialogue(self) -> Dialogue:
        return Dialogue(self.recognizer, self.speech, self.config.answer_seconds)

    def deliver(self, verdict: Verdict, heard: float, handled_by: str | None = None) -> Message:
        late_s = max(time.monotonic() - heard, 0)
        message = Message(
            verdict.result,
            verdict.commands[0],
            time.monotonic() - late_s,
            handled_by,
            time=time.time() - late_s,
        )
        for outbox in self._outboxes:
            outbox.post(message)
        if self._show:
            self._show(message.result)
        return message

    def say(self, text: str) -> Future[bool]:
        """In the background, through the first that can. Tells whether one did."""
        return in_background(lambda: self._speak(text))

    def _speak(self, text: str) -> bool:
        voices = {host.name: host.say for host in self.hosts if host.can_speak}
        for name, say in (({"say": self._run_say} if self.config.say else {}) | voices).items():
            try:
                say(text)
                return True
            except (OSError, subprocess.SubprocessError) as error:
                log.warning("%s: could not speak: %s", name, error)
        return False

    def _run_say(self, text: str) -> None:
        with self._hosts_speech.during():
            subprocess.run(
                self.config.say,
                input=text.encode(),
                capture_output=True,
                check=True,
                timeout=LONGEST_S,
            )

    def alarm(self) -> None:
        """Makes it heard that a call for help has not got through."""
        if time.monotonic() >= self._next_alarm:
            self._next_alarm = time.monotonic() + ALARM_EVERY_S
            in_background(sound_alarm)
            self.say(UNDELIVERED)
