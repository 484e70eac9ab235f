"""Reads the settings of the hosts that need no hub: ``notify``, ``webhook`` and ``run``."""

import os
import re
import shlex
from dataclasses import dataclass, field
from pathlib import Path
from urllib.parse import quote, urlsplit, urlunsplit

from uvplugin.config.address import Address
from uvplugin.config.placeholders import has_placeholder
from uvplugin.config.secrets import SECRET, Secret
from uvplugin.errors import ErrorCollector
from uvplugin.yaml_schema.node import Node
from uvplugin.yaml_schema.schema import (
    FILE,
    FLAG,
    SCALAR,
    TEXT,
    Fields,
    Schema,
    leaf,
    list_of,
    map_of,
    record,
)

EXAMPLE_URL = "http://127.0.0.1:8080/voice"
# These take a program, or code, as their first argument that is not an option.
_LAUNCHER = re.compile(
    r"(ba|da|z|k|a|c|fi|pw)?sh|env|sudo|doas|nohup|nice|setsid|xargs|python[\d.]*|perl|ruby|node"
    r"|awk|cmd|powershell"
)

Url = Secret | Node


@dataclass(frozen=True)
class NotifySettings:
    urls: tuple[Secret, ...]
    intents: tuple[str, ...] = ()


@dataclass(frozen=True)
class WebhookSettings:
    url: Url
    intents: tuple[str, ...] | None = None
    headers: dict[str, str | Secret] = field(default_factory=dict)
    ca_file: Path | None = None
    contact: bool = False


@dataclass(frozen=True)
class RunSettings:
    programs: dict[str, tuple[str, ...]]  # for each intent
    folder: Path


def read_url(url: Url) -> tuple[Address, str]:
    """Returns the server's address, and the path and query to request."""
    node, text = (url.source, url.read()) if isinstance(url, Secret) else (url, url.text())
    try:
        parts = urlsplit(text)
    except ValueError:
        parts = urlsplit("")
    if "{" in parts.netloc:
        raise node.error("expected slots only in the path and the query")
    try:
        address = Address.parse(f"{parts.scheme}://{parts.netloc}", EXAMPLE_URL)
    except ValueError as error:
        raise node.error(str(error)) from None
    target = urlunsplit(("", "", parts.path or "/", parts.query, ""))
    return address, quote(target, "/?&=%:@!$'()*+,;[]{}")


def command_line(node: Node) -> tuple[str, ...]:
    try:
        return tuple(shlex.split(node.text()))
    except ValueError as error:
        raise node.expected("a command line with matching quotes") from error


def _url(node: Node) -> Url:
    if node.is_mapping:
        return Secret.parse(node)
    read_url(node)
    return node


def _header(node: Node) -> str | Secret:
    if node.is_mapping and node.entries().keys() & {"env", "file"}:
        return Secret.parse(node)
    if not ((text := node.text().strip()).isascii() and text.isprintable()):
        raise node.error("expected one line of ASCII")
    return text


def _headers(fields: Fields) -> dict[str, str | Secret]:
    for name, node in fields.nodes.items():
        if not re.fullmatch(r"[\w!#$%&'*+.^`|~-]+", name, re.ASCII):
            raise node.error(f"expected the name of a header, found {name!r}")
    return dict(fields)


def _program(node: Node) -> tuple[str, ...]:
    items = node.sequence()
    words = command_line(node) if items == [node] else tuple(item.text() for item in items)
    if not words:
        raise node.expected("a program and its arguments")
    is_program = True
    for word in words:
        if has_placeholder(word) and (re.match(r"-+\{", word) or (is_program and word[0] != "-")):
            danger = "would let speech choose a program, code or an option"
            raise node.error(f"{word!r} {danger}; give the slot as a later argument")
        if is_program and not re.match(r"-|\w+=", word):
            is_program = bool(_LAUNCHER.fullmatch(Path(word).name.removesuffix(".exe")))
    program = Path(os.path.expanduser(words[0]))  # noqa: PTH111 (it never raises)
    is_path = program.name != words[0]
    return str((node.path.parent / program).absolute()) if is_path else words[0], *words[1:]


def _notify(node: Node, errors: ErrorCollector) -> NotifySettings | None:
    """Reads the full section, or a bare list of URLs."""
    if node.is_mapping and not node.entries().keys() & {"env", "file"}:
        return _NOTIFY.then(lambda fields: NotifySettings(**fields)).read(node, errors)
    return CONTACTS.then(NotifySettings).read(node, errors)


URL = leaf(_url, {"anyOf": [{"type": "string"}, SECRET.json_schema]})
CONTACTS = list_of(SECRET, "at least one Apprise URL, as a secret").then(tuple)
_INTENTS = list_of(TEXT).then(tuple)
_NOTIFY = record(
    {"urls": CONTACTS, "intents": _INTENTS.about("Sent besides the urgent ones")}, ["urls"]
)
NOTIFY = Schema(_notify, {"anyOf": [CONTACTS.json_schema, _NOTIFY.json_schema]})
_WEBHOOK = {
    "url": URL,
    "intents": _INTENTS.about("Only these are sent; by default, all"),
    "headers": map_of(leaf(_header, {"anyOf": [SCALAR, SECRET.json_schema]})).then(_headers),
    "ca_file": FILE,
    "contact": FLAG.about("It reaches a person, so it also gets notices and late calls"),
}
WEBHOOK = record(_WEBHOOK, ["url"]).then(lambda fields: WebhookSettings(**fields))
RUN = (
    map_of(leaf(_program, {"anyOf": [{"type": "string"}, {"type": "array", "items": SCALAR}]}))
    .then(lambda fields: RunSettings(dict(fields), fields.node.path.parent.absolute()))
    .about("For each intent, a program and its arguments")
)
