"""config.yaml. Paths in it are relative to the file."""

from dataclasses import dataclass
from pathlib import Path
from urllib.parse import urlsplit

from uvplugin.yamlfile import Node, read_yaml

DEFAULT_PATH = Path("config.yaml")
DEFAULT_OVOS_URL = "ws://127.0.0.1:8181/core"


@dataclass(frozen=True)
class Config:
    intents: tuple[Path, ...] = ()
    model: Path | None = None
    microphone: str | None = None
    ovos_url: str | None = None


def load_config(path: Path) -> Config:
    entries = read_yaml(path).mapping(("intents", "model", "microphone", "hosts"))
    given = {key: node for key, node in entries.items() if not node.is_empty}
    hosts = given["hosts"].mapping(("ovos",)) if "hosts" in given else {}
    return Config(
        intents=tuple(map(Node.file, given["intents"].sequence())) if "intents" in given else (),
        model=given["model"].file() if "model" in given else None,
        microphone=given["microphone"].text() if "microphone" in given else None,
        ovos_url=_ovos_url(hosts["ovos"]) if "ovos" in hosts else None,
    )


def _ovos_url(node: Node) -> str:
    if (url := node.mapping(("url",)).get("url")) is None:
        return DEFAULT_OVOS_URL
    try:
        parts = urlsplit(url.text())
        if parts.scheme in {"ws", "wss"} and parts.hostname and parts.port != 0:
            return url.text()
    except ValueError:  # a malformed address or port
        pass
    raise url.expected(f"a URL like {DEFAULT_OVOS_URL}")
