"""What a user would have beside uvplugin: two skills, another recogniser, and a wake word."""

import os
import time
from dataclasses import dataclass
from pathlib import Path

from ovos_microphone_plugin_files import FilesMicrophone
from ovos_plugin_manager.templates.hotwords import HotWordEngine
from ovos_plugin_manager.templates.stt import STT
from ovos_utils import classproperty
from ovos_utils.process_utils import RuntimeRequirements
from ovos_workshop.skills import OVOSSkill


class Offline(OVOSSkill):
    @classproperty
    def runtime_requirements(cls):
        needs = (
            "internet_before_load",
            "network_before_load",
            "requires_internet",
            "requires_network",
        )
        return RuntimeRequirements(**dict.fromkeys(needs, False))

    def initialize(self):
        for file in self.files:
            self.register_intent_file(file, self.handle)

    def handle(self, message):
        self.bus.emit(message.forward("test.ran", {"type": message.msg_type, "data": message.data}))


class Lights(Offline):
    files = ("lights_on.intent", "open.intent")


class Weather(Offline):
    files = ("weather.intent",)


class ToldSTT(STT):
    """Hears whatever the test has written down, and takes the note away."""

    @classproperty
    def available_languages(cls):
        return {"en-US"}

    def execute(self, audio, language=None):
        text = (note := Path(os.environ["HOME"], "told")).read_text()
        note.unlink()
        return text


class EagerSTT(ToldSTT):
    def execute(self, audio, language=None):
        return "open sesame"


class ClickWake(HotWordEngine):
    """A sample at full scale."""

    heard = False

    def update(self, chunk):
        self.heard |= b"\xff\x7f" * 8 in chunk

    def found_wake_word(self):
        heard, self.heard = self.heard, False
        return heard


@dataclass
class RestfulFiles(FilesMicrophone):
    """The files microphone, without its spinning on a core while it has no file."""

    def read_chunk(self):
        if self._queue.empty():
            time.sleep(0.02)
            return None
        return self._queue.get()
