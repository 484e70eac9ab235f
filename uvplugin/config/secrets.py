"""Reads tokens and passwords from the environment or a file, never from config.yaml."""

import os
from dataclasses import dataclass, field

from uvplugin.yaml_schema.node import Node
from uvplugin.yaml_schema.schema import FILE, TEXT, leaf, record


@dataclass(frozen=True)
class Secret:
    """Is read only when needed. No message quotes it, even if it was put in the wrong place."""

    source: Node = field(repr=False)
    is_file: bool

    @classmethod
    def parse(cls, node: Node) -> "Secret":
        entries = node.entries() if node.is_mapping else {}
        if entries.keys() not in ({"env"}, {"file"}):
            raise node.error("expected {env: VARIABLE} or {file: PATH}, not the secret itself")
        return cls(next(iter(entries.values()))[1], "file" in entries)

    def read(self) -> str:
        try:
            if self.is_file:
                text = self.source.file().read_text("utf-8-sig")
            else:
                text = os.environ[self.source.text()]
        except KeyError:
            raise self.source.error("this environment variable is not set") from None
        except (OSError, ValueError) as error:
            why = error.strerror if isinstance(error, OSError) else "expected UTF-8 text"
            raise self.source.error(f"cannot read this file: {why}") from None
        if not (text := text.strip()) or not text.isprintable():
            raise self.source.error("expected a secret of one line there")
        return text


SECRET = leaf(
    Secret.parse,
    record({"env": TEXT, "file": FILE}).json_schema | {"minProperties": 1, "maxProperties": 1},
).about("Where the secret is: {env: VARIABLE} or {file: PATH}")
