"""Speaks to the user through the ``say`` program, a host or a satellite."""

import logging
import subprocess
from collections.abc import Callable, Sequence
from concurrent.futures import Future

from uvplugin.audio.alarm import sound_alarm
from uvplugin.dialogue.host_speech import LONGEST_S, HostSpeech
from uvplugin.hosts.host import Host
from uvplugin.util.background import Unfinished, in_background

LAST_SPEECH_S = 5.0

log = logging.getLogger(__name__)


class Voice:
    def __init__(self, program: Sequence[str], hosts: Sequence[Host], speech: HostSpeech) -> None:
        self._program = program
        self._speech = speech
        self._voices: dict[str, Callable[[str], None]] = {"say": self._run} if program else {}
        self._voices |= {host.name: host.say for host in hosts if host.can_speak}
        self._speaking = Unfinished()
        # Speaks a text at a named device, where the host has such devices.
        self.at_device: Callable[[str, str], None] | None = None

    def say(self, text: str, device: str | None = None) -> Future[bool]:
        """Speaks in the background, by the first way that works. The future says if one did."""
        voices = self._voices
        if device and (at_device := self.at_device):
            voices = {device: lambda text: at_device(device, text)} | voices
        return self._speaking.add(in_background(lambda: _first_that_can(voices, text)))

    def beep(self) -> None:
        in_background(sound_alarm)

    def close(self) -> None:
        self._speaking.wait(LAST_SPEECH_S)

    def _run(self, text: str) -> None:
        with self._speech.during(text):
            subprocess.check_output(
                self._program, input=text.encode(), stderr=subprocess.PIPE, timeout=LONGEST_S
            )


def _first_that_can(voices: dict[str, Callable[[str], None]], text: str) -> bool:
    for name, say in voices.items():
        try:
            say(text)
            return True
        except Exception as error:  # whatever fails, the next is tried, and the asker is told
            log.warning("%s: could not speak: %s", name, error)
    return False
