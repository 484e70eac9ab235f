"""Wraps YAML nodes, so that every error can name its file, its line and what was expected."""

import difflib
import re
from collections.abc import Callable, Collection
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import yaml

from uvplugin.errors import AbsenceError, InputError

MAX_QUOTED_CHARS = 120

NOTHING = yaml.ScalarNode("tag:yaml.org,2002:null", "", yaml.Mark("", 0, 0, 0, None, 0))

_FLAGS = {"true": True, "yes": True, "on": True, "false": False, "no": False, "off": False}
_NUMBER = re.compile(r"-?(0|[1-9]\d{0,17})(\.\d+)?")
_ANY_NUMBER = re.compile(r"[-+]?(\d{1,18}\.?\d*|\.\d+)([eE][-+]?\d)?")

Entry = tuple["Node", "Node"]  # a key and its value


def _fail(error: InputError) -> None:
    raise error


@dataclass(frozen=True, slots=True)
class Node:
    path: Path
    node: yaml.Node

    @property
    def line(self) -> int | None:
        return self.node.start_mark.line + 1 if self.node.start_mark else None

    @property
    def place(self) -> str:
        return f"{self.path}:{self.line}" if self.line else str(self.path)

    @property
    def is_empty(self) -> bool:
        return self.node.tag == NOTHING.tag

    @property
    def is_mapping(self) -> bool:
        return isinstance(self.node, yaml.MappingNode)

    def error(self, message: str) -> InputError:
        return InputError(f"{self.place}: {message}", self.path, self.line)

    def lacks(self, message: str, name: str = "") -> InputError:
        error = AbsenceError(f"{self.place}: {message}", self.path, self.line)
        error.name = name
        return error

    def expected(self, what: str) -> InputError:
        if isinstance(self.node, yaml.ScalarNode):
            found = repr(self.node.value[:MAX_QUOTED_CHARS]) if self.node.value else "nothing"
        else:
            found = "a mapping" if self.is_mapping else "a list"
        return self.error(f"expected {what}, found {found}")

    def entries(self, on_error: Callable[[InputError], None] = _fail) -> dict[str, Entry]:
        """Returns the entries of a mapping, with those that ``<<`` merges in."""
        if self.is_empty:
            return {}
        if not self.is_mapping:
            raise self.expected("a mapping")
        own: dict[str, Entry] = {}
        merged: dict[str, Entry] = {}
        for raw_key, raw_value in self.node.value:
            key, value = Node(self.path, raw_key), Node(self.path, raw_value)
            if raw_key.tag == "tag:yaml.org,2002:merge":
                for source in value.sequence():
                    merged = source.entries(on_error) | merged
            elif (name := key.text()) in own:
                first = own[name][0].line
                on_error(key.error(f"{name!r} is also on line {first}; expected each key once"))
            else:
                own[name] = key, value
        return merged | own

    def sequence(self) -> list["Node"]:
        """The items; one item may be written without its dash."""
        if isinstance(self.node, yaml.SequenceNode):
            return [Node(self.path, item) for item in self.node.value]
        return [] if self.is_empty else [self]

    def text(self) -> str:
        """A scalar as it was typed."""
        if self.is_mapping and getattr(self.node, "flow_style", False):
            raise self.expected("text (put quotes around text that starts with a brace)")
        if not isinstance(self.node, yaml.ScalarNode) or not self.node.value.strip():
            raise self.expected("text")
        return self.node.value

    def file(self) -> Path:
        """A path that is absolute, or relative to the YAML file."""
        return self.path.parent / Path(self.text()).expanduser()

    def choice(self, choices: Collection[str]) -> str:
        if (text := self.text().lower()) not in choices:
            raise self.expected(one_of(text, choices))
        return text

    def flag(self) -> bool:
        if (flag := _FLAGS.get(self._scalar.lower())) is None:
            raise self.expected("true or false")
        return flag

    def number(self) -> float:
        if not _ANY_NUMBER.fullmatch(text := self._scalar):
            raise self.expected("a number")
        return int(text) if text.lstrip("+-").isdigit() else float(text)

    def value(self) -> Any:
        """JSON-like data. Unlike in YAML 1.1, ``on``, ``no``, ``7:30`` and ``010`` stay text."""
        if self.is_mapping:
            return {name: value.value() for name, (_, value) in self.entries().items()}
        if isinstance(self.node, yaml.SequenceNode):
            return [item.value() for item in self.sequence()]
        if self.is_empty:
            return None
        if not getattr(self.node, "style", None):
            if self.node.value.lower() in {"true", "false"}:
                return self.flag()
            if _NUMBER.fullmatch(self.node.value):
                return self.number()
        return self.node.value

    @property
    def _scalar(self) -> str:
        return self.node.value if isinstance(self.node, yaml.ScalarNode) else ""


def closest(typed: str, choices: Collection[str]) -> str | None:
    folded = {choice.lower(): choice for choice in choices}
    return next((folded[c] for c in difflib.get_close_matches(typed.lower(), folded, n=1)), None)


def one_of(typed: str, choices: Collection[str]) -> str:
    return repr(close) if (close := closest(typed, choices)) else f"one of: {', '.join(choices)}"


def data_node(source: str, data: Any) -> Node:
    """Wraps data that does not come from a file."""
    representer = yaml.representer.SafeRepresenter(sort_keys=False)
    return Node(Path(source), representer.represent_data(data))
