"""config.yaml. Paths in it are relative to the file."""

import shlex
from dataclasses import dataclass, field
from pathlib import Path

from uvplugin.hosts.settings import Hosts, read_hosts
from uvplugin.settings import READERS, Settings
from uvplugin.yamlfile import Node, read_yaml

DEFAULT_PATH = Path("config.yaml")
MAX_ANSWER_SECONDS = 60


@dataclass(frozen=True)
class Config:
    intents: tuple[Path, ...] = ()
    model: Path | None = None
    microphone: str | None = None
    area: str | None = None
    answer_seconds: float = 6.0
    say: tuple[str, ...] = ()
    settings: Settings = field(default_factory=Settings)
    hosts: Hosts = field(default_factory=Hosts)


def load_config(path: Path) -> Config:
    fields = read_yaml(path).fields(
        intents=lambda node: tuple(map(Node.file, node.sequence())),
        model=Node.file,
        microphone=Node.text,
        area=Node.text,
        answer_seconds=lambda node: node.number_within(0, MAX_ANSWER_SECONDS),
        say=_command_line,
        hosts=read_hosts,
        **READERS,
    )
    settings = Settings(**{key: fields.pop(key) for key in READERS if key in fields})
    return Config(**fields, settings=settings)


def _command_line(node: Node) -> tuple[str, ...]:
    try:
        return tuple(shlex.split(node.text()))
    except ValueError as error:
        raise node.expected("a command line with matching quotes") from error
