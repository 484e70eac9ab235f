"""YAML read as nodes, so that every mistake can name its file, its line and what was expected."""

import difflib
import re
from collections.abc import Callable, Collection
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import yaml

from uvplugin.errors import InputError

MAX_FILE_BYTES = 2_000_000
MAX_NODES = 500_000  # with every alias expanded
MAX_DEPTH = 40

NOTHING = yaml.ScalarNode("tag:yaml.org,2002:null", "", yaml.Mark("", 0, 0, 0, None, 0))

_FLAGS = {"true": True, "yes": True, "on": True, "false": False, "no": False, "off": False}
_NUMBER = re.compile(r"-?(0|[1-9]\d{0,17})(\.\d+)?")


@dataclass(frozen=True)
class Node:
    path: Path
    node: yaml.Node

    @property
    def place(self) -> str:
        mark = self.node.start_mark
        return f"{self.path}:{mark.line + 1}" if mark else str(self.path)

    @property
    def is_empty(self) -> bool:
        return self.node.tag == NOTHING.tag

    @property
    def is_mapping(self) -> bool:
        return isinstance(self.node, yaml.MappingNode)

    def error(self, message: str) -> InputError:
        return InputError(f"{self.place}: {message}", self.path)

    def expected(self, what: str) -> InputError:
        if isinstance(self.node, yaml.ScalarNode):
            found = repr(self.node.value) if self.node.value else "nothing"
        else:
            found = "a mapping" if self.is_mapping else "a list"
        return self.error(f"expected {what}, found {found}")

    def mapping(self, keys: Collection[str] | None = None) -> dict[str, "Node"]:
        """The entries; with ``keys``, no others are allowed."""
        if self.is_empty:
            return {}
        if not self.is_mapping:
            raise self.expected(
                f"a mapping with the keys {', '.join(keys)}" if keys else "a mapping"
            )
        entries: dict[str, Node] = {}
        merged: dict[str, Node] = {}
        for raw_key, raw_value in self.node.value:
            key, value = Node(self.path, raw_key), Node(self.path, raw_value)
            name = key.text()
            if raw_key.tag == "tag:yaml.org,2002:merge":
                for source in value.sequence():
                    merged = source.mapping(keys) | merged
            elif name in entries:
                raise key.error(f"{name!r} is given twice; expected each key once")
            elif keys is not None and name not in keys:
                raise key.error(f"unknown key {name!r}; expected {one_of(name, keys)}")
            else:
                entries[name] = value
        return merged | entries

    def fields(self, **readers: Callable[["Node"], Any]) -> dict[str, Any]:
        """Each entry as its reader gives it. One without a value counts as not given."""
        entries = self.mapping(readers)
        return {key: readers[key](node) for key, node in entries.items() if not node.is_empty}

    def required(self, key: str) -> "Node":
        if (found := self.mapping().get(key)) is None:
            raise self.error(f"expected the key {key!r} here")
        return found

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
        if (flag := _FLAGS.get(str(self.node.value).lower())) is None:
            raise self.expected("true or false")
        return flag

    def number(self) -> float:
        if not isinstance(self.node, yaml.ScalarNode) or not _NUMBER.fullmatch(self.node.value):
            raise self.expected("a number")
        return (float if "." in self.node.value else int)(self.node.value)

    def number_within(self, low: float, high: float) -> float:
        if not low < self.number() <= high:
            raise self.expected(f"more than {low}, and at most {high}")
        return self.number()

    def integer(self) -> int:
        if (number := self.number()) != int(number):
            raise self.expected("a whole number")
        return int(number)

    def value(self) -> Any:
        """JSON-like data. Unlike in YAML 1.1, ``on``, ``no``, ``7:30`` and ``010`` stay text."""
        if self.is_mapping:
            return {key: value.value() for key, value in self.mapping().items()}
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


def one_of(typed: str, choices: Collection[str]) -> str:
    close = difflib.get_close_matches(typed, choices, n=1)
    return repr(close[0]) if close else f"one of: {', '.join(choices)}"


def data_node(source: str, data: Any) -> Node:
    """For data that does not come from a file."""
    return Node(
        Path(source), yaml.representer.SafeRepresenter(sort_keys=False).represent_data(data)
    )


def read_yaml(path: Path) -> Node:
    return parse_yaml(path, yaml_bytes(path))


def yaml_bytes(path: Path) -> bytes:
    """No more than it takes to see that the file is too large."""
    try:
        with path.open("rb") as file:
            return file.read(MAX_FILE_BYTES + 1)
    except OSError as error:
        raise InputError.from_os_error(path, error) from error


def parse_yaml(path: Path, data: bytes) -> Node:
    if len(data) > MAX_FILE_BYTES:
        raise InputError(f"{path}: too large; expected at most {MAX_FILE_BYTES:,} bytes")
    try:
        root = yaml.compose(data, yaml.SafeLoader) or NOTHING
    except yaml.MarkedYAMLError as error:
        raise _syntax_error(path, error) from error
    except yaml.reader.ReaderError as error:
        line = data.count(b"\n", 0, error.position) + 1
        raise InputError(f"{path}:{line}: expected UTF-8 text ({error.reason})") from error
    except RecursionError as error:
        raise InputError(f"{path}: expected at most {MAX_DEPTH} levels of nesting") from error
    _check_size(Node(path, root))
    return Node(path, root)


def _syntax_error(path: Path, error: yaml.MarkedYAMLError) -> InputError:
    mark = error.problem_mark or error.context_mark
    assert mark is not None
    message = f"{path}:{mark.line + 1}: {error.problem}"
    if error.context_mark and error.context_mark.line != mark.line:
        message += f" ({error.context} from line {error.context_mark.line + 1})"
    if "'\\t'" in message:
        return InputError(f"{message}; expected spaces, not tabs")
    return InputError(f"{message}; expected even indentation, and quotes around each sentence")


def _check_size(root: Node) -> None:
    todo = [(root.node, 0)]
    for _ in range(MAX_NODES):
        if not todo:
            return
        node, depth = todo.pop()
        if depth > MAX_DEPTH:
            raise Node(root.path, node).error(f"expected at most {MAX_DEPTH} levels of nesting")
        if isinstance(node, yaml.MappingNode):
            todo += [(value, depth + 1) for _, value in node.value]
        elif isinstance(node, yaml.SequenceNode):
            todo += [(item, depth + 1) for item in node.value]
    raise root.error(f"expected at most {MAX_NODES:,} values, with aliases expanded")
