"""config.yaml. Paths in it are relative to the file."""

import shlex
from dataclasses import dataclass, field
from pathlib import Path

from uvplugin.hosts.settings import Hosts, read_hosts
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
    hosts: Hosts = field(default_factory=Hosts)


def load_config(path: Path) -> Config:
    return Config(
        **read_yaml(path).fields(
            intents=lambda node: tuple(map(Node.file, node.sequence())),
            model=Node.file,
            microphone=Node.text,
            area=Node.text,
            answer_seconds=_answer_seconds,
            say=_command_line,
            hosts=read_hosts,
        )
    )


def _answer_seconds(node: Node) -> float:
    if not 0 < node.number() <= MAX_ANSWER_SECONDS:
        raise node.expected(f"more than 0, and at most {MAX_ANSWER_SECONDS}")
    return node.number()


def _command_line(node: Node) -> tuple[str, ...]:
    try:
        return tuple(shlex.split(node.text()))
    except ValueError as error:
        raise node.expected("a command line with matching quotes") from error
