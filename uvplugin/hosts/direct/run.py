"""Runs a program for each intent, without a shell."""

import contextlib
import json
import os
import shutil
import signal
import subprocess

from uvplugin.config.direct import RunSettings
from uvplugin.config.placeholders import filled
from uvplugin.hosts.message import Message
from uvplugin.hosts.recipient import Recipient, UnconfirmedError

PROGRAM_S = 60.0


class Programs(Recipient):
    name = "run"
    is_slow = True
    longest_pause_s = 10.0

    def __init__(self, settings: RunSettings) -> None:
        self._settings = settings

    def check(self) -> str:
        for intent, (program, *_) in self._settings.programs.items():
            if not shutil.which(program):
                raise FileNotFoundError(f"{intent}: there is no program {program} that can be run")
        return "every program is there"

    def takes(self, intent: str, is_urgent: bool) -> bool:
        return intent in self._settings.programs

    def send(self, message: Message) -> None:
        """Only an exit status of 0 is delivery."""
        command = _command_line(self._settings.programs[message.intent], message)
        with subprocess.Popen(
            command,
            stdin=subprocess.PIPE,
            stdout=subprocess.DEVNULL,
            stderr=subprocess.DEVNULL,
            cwd=self._settings.folder,
            start_new_session=True,
        ) as process:
            try:
                process.communicate(f"{json.dumps(message.fields)}\n".encode(), PROGRAM_S)
            except subprocess.TimeoutExpired:
                with contextlib.suppress(AttributeError, OSError):  # Windows has no groups
                    os.killpg(process.pid, signal.SIGKILL)
                process.kill()
                raise UnconfirmedError(f"{command[0]} was stopped after {PROGRAM_S:g} s") from None
        if process.returncode:
            raise UnconfirmedError(f"{command[0]} ended with status {process.returncode}")


def _command_line(template: tuple[str, ...], message: Message) -> list[str]:
    command = [template[0]]
    for at, written in enumerate(template[1:], 1):
        argument = filled(written, message.values)
        if argument[:1] == "-" and written[:1] != "-" and "--" not in template[:at]:
            cure = f"put -- before {written}, or write it as --name={written}"
            raise UnconfirmedError(f"not run, as {argument!r} would be an option; {cure}")
        command.append(argument)
    return command
