"""Joins a reloading recogniser to the configured hosts, for `listen`, `serve` and the plugin."""

import logging
import threading
from typing import Literal

from uvplugin.config import Config
from uvplugin.delivery.calls.store import CallStore, calls_folder
from uvplugin.delivery.dispatch import Dispatch
from uvplugin.delivery.voice import Voice
from uvplugin.dialogue.dialogue import Dialogue
from uvplugin.dialogue.host_speech import HostSpeech
from uvplugin.hosts.direct.output import Output
from uvplugin.hosts.host import Host, HostContext
from uvplugin.hosts.recipients import NOWHERE, recipient_makers
from uvplugin.service.conversation import Conversation, Origin
from uvplugin.service.reloading import ReloadingRecognizer
from uvplugin.service.setup import assist_for
from uvplugin.service.watch import Heartbeat, MicrophoneWatch, Supervisor
from uvplugin.util.health import Health

# Where the audio comes from. A recording cannot hold the hosts' speech, and a test has no audio.
Source = Literal["microphone", "satellites", "recording", "test"]

log = logging.getLogger(__name__)


class Service:
    def __init__(
        self, config: Config, source: Source, own: Host | None = None, output: Output | None = None
    ) -> None:
        """``own`` stands in for the host of its name. ``output`` gets every command."""
        self.config, self.source = config, source
        recipients = [
            own if own and own.name == name else make()
            for name, make in recipient_makers(config).items()
        ]
        self.hosts = [one for one in recipients if isinstance(one, Host)]
        self.health = Health()
        self._heartbeat = config.heartbeat and Heartbeat(config.heartbeat, self.health)
        self.speech = HostSpeech(is_audible=source != "satellites")
        self._hosts_speech = HostSpeech() if source == "recording" else self.speech
        self.stopping = threading.Event()
        assist = assist_for(config)
        self.recognizer = ReloadingRecognizer(
            config.intents, config.model, self.health, config.area, assist, config.settings
        )
        is_printed = bool(output and not recipients and source != "satellites")
        self._output = output if is_printed else None  # where printing is the delivery
        folder = calls_folder(config.path or config.intents[0])
        store = CallStore(folder, self.health) if recipients else None
        voice = Voice(config.say, self.hosts, self._hosts_speech)
        self.dispatch = Dispatch(
            recipients, store, config.acknowledge, voice, self.health, output, is_printed
        )
        self.microphones = MicrophoneWatch(self.dispatch.notices)
        # A plugin's process is not ours.
        self._supervisor = Supervisor() if own is None and source != "test" else None
        self._checked: object = None

    @property
    def origin(self) -> Origin:
        """The origin of this machine's own microphone."""
        mqtt, area = self.config.hosts.mqtt, self.config.area
        site_id = mqtt.site_id if mqtt and mqtt.site_id != "default" else None
        return Origin(area, area or site_id)

    @property
    def call_intents(self) -> list[str]:
        return [n for n, intent in self.recognizer.engine.intent_set.intents.items() if intent.call]

    def start(self) -> None:
        for key, names in self.config.hosts.named_intents.items():
            for name in sorted(set(names) - self.recognizer.intents):
                log.warning("hosts.%s names %s, which is no intent", key, name)
        calls, is_test = self.dispatch.calls, self.source == "test"
        host_context = HostContext(
            self.recognizer,
            self._hosts_speech,
            self.health,
            calls.acknowledge,
            self.microphones.note_all if self.source == "satellites" else lambda _: None,
            not is_test,
        )
        self._check_calls()
        for host in self.hosts:
            host.start(host_context)
        for host in self.hosts:
            host.wait_for_first_try()
        calls.start()
        if not is_test:
            calls.restore()
        if supervisor := self._supervisor:
            self.health.watch(lambda: supervisor.notify("STATUS", self.health.summary))
            supervisor.notify("STATUS", self.health.summary)
            supervisor.notify("READY")

    def close(self) -> int:
        """Returns how many commands were not delivered."""
        is_restart = self.stopping.is_set()
        self.stopping.set()
        if self._supervisor:
            self._supervisor.notify("STOPPING")
        n_lost = self.dispatch.close(is_restart)
        for host in self.hosts:
            host.close()
        self.recognizer.close()
        return n_lost

    def tick(self) -> None:
        """Does the periodic checks. Call it from the main loop, so that a hang stops the beats."""
        self.health.forget_passed()
        self.microphones.check()
        self._check_calls()
        if self._output and self._output.has_lost_its_reader:  # it has seen enough, as `head` does
            self.stopping.set()
        if self._heartbeat and not self.microphones.is_deaf:
            self._heartbeat.beat()
        if self._supervisor:
            self._supervisor.beat()

    def conversation(self, origin: Origin, is_stream: bool = False) -> Conversation:
        wait_s = self.config.answer_seconds
        dialogue = Dialogue(self.recognizer, self.speech, wait_s, is_stream)
        return Conversation(self.dispatch, dialogue, wait_s, origin)

    def _check_calls(self) -> None:
        """Checks after each reload that calls have a taker. A satellite's go to its pipeline."""
        if (engine := self.recognizer.engine) is not self._checked:
            self._checked = engine
            is_taken = all(map(self.dispatch.takers_of_call, self.call_intents))
            is_moot = self.source in ("satellites", "test")
            self.health.set("calls", None if is_taken or is_moot else NOWHERE)
