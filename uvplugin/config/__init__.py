"""Reads config.yaml. Paths in it are relative to the file."""

import dataclasses
from dataclasses import dataclass, field
from pathlib import Path

from uvplugin.config.calls import ACKNOWLEDGEMENT, Acknowledgement
from uvplugin.config.direct import URL, Url, command_line
from uvplugin.config.hosts import HOSTS, Hosts
from uvplugin.errors import ErrorCollector
from uvplugin.grammar.wake import WAKE_PHRASE
from uvplugin.settings import LIMITS, Settings
from uvplugin.yaml_schema.parse import parse_yaml, yaml_bytes
from uvplugin.yaml_schema.schema import FILE, TEXT, Schema, leaf, list_of, number_within, record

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
    acknowledge: Acknowledgement | None = None
    heartbeat: Url | None = None
    path: Path | None = field(default=None, compare=False)  # of the file


def default_path() -> Path | None:
    return next(filter(Path.exists, map(Path, ("config.yaml", "config.yml"))), None)


def load_config(path: Path) -> Config:
    """The error has every mistake."""
    errors = ErrorCollector()
    fields = CONFIG_FILE.read(parse_yaml(path, yaml_bytes(path), errors), errors)
    errors.raise_if_any()
    given = (setting.name for setting in dataclasses.fields(Settings) if setting.name in fields)
    settings = Settings(**{name: fields.pop(name) for name in list(given)})
    return Config(**fields, settings=settings, path=path)


def _within_limits(name: str, description: str) -> dict[str, Schema]:
    return {name: number_within(*LIMITS[name]).about(description)}


CONFIG_FILE = record(
    {
        "intents": list_of(FILE).then(tuple).about("Files or folders, relative to this file"),
        **_within_limits("false_accepts_per_hour", "In an hour of other people's talk"),
        "wake": list_of(WAKE_PHRASE).about("Commands count only after one of these phrases"),
        **_within_limits("wake_seconds", "How soon after it a command must begin"),
        **_within_limits("pause_seconds", "For a slow speaker: the longest pause in a command"),
        "microphone": TEXT.about("An input's number, or a part of its name"),
        "area": TEXT.about("Where the microphone is"),
        "answer_seconds": number_within(0, MAX_ANSWER_SECONDS).about("How long a question waits"),
        "say": leaf(command_line).about("A program that speaks its standard input"),
        "model": FILE.about("A folder with another model"),
        "hosts": HOSTS.about("Where accepted commands go"),
        "acknowledge": ACKNOWLEDGEMENT.about(
            "Repeat a call for help until someone acknowledges it"
        ),
        "heartbeat": URL.about("Fetched every minute, for a monitor that notices when that stops"),
    }
)
