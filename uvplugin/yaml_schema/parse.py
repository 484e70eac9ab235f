"""Parses YAML files into nodes, tolerating what editors and word processors do to them."""

import contextlib
import re
from pathlib import Path

import yaml

from uvplugin.errors import ErrorCollector, InputError
from uvplugin.yaml_schema.node import NOTHING, Node

MAX_FILE_BYTES = 2_000_000
MAX_NODES = 150_000  # each word counts, with every alias expanded
MAX_DEPTH = 40

_DOUBLE, _OPEN, _CLOSE = '"\u201c\u201d\u201e', "\u2018", "\u2019"
_ENDS = r"(?= *+(?:[,\]}:#\r]|$))"
# Where a value begins: a straight-quoted one is passed over, and a curly-quoted one is caught.
_QUOTED = re.compile(
    rf"""((?:^|[-:] |[\[{{,]) *+)(?:"(?:[^"\\\n]|\\.)*+"{_ENDS}|'(?:[^'\n]|'')*+'"""
    rf"""|(?:[{_DOUBLE}]([^{_DOUBLE}\n]*+)[{_DOUBLE}]|{_OPEN}([^{_OPEN}\n]*?)[{_CLOSE}'])"""
    rf"{_ENDS})",
    re.MULTILINE,
)
_TAB_INDENTED = re.compile(r"^[ -]*\t.*", re.MULTILINE)


def yaml_bytes(path: Path) -> bytes:
    """Reads no more than it takes to see that the file is too large."""
    try:
        with path.open("rb") as file:
            return file.read(MAX_FILE_BYTES + 1)
    except OSError as error:
        raise InputError.from_os_error(path, error) from error


def yaml_text(path: Path, data: bytes) -> str:
    if len(data) > MAX_FILE_BYTES:
        raise InputError(f"{path}: too large; expected at most {MAX_FILE_BYTES:,} bytes", path)
    try:
        return yaml.reader.Reader(data).prefix(len(data)).strip("\ufeff\0")
    except yaml.reader.ReaderError as error:
        line = data.count(b"\n", 0, error.position) + 1
        raise _error(path, line, f"expected UTF-8 text ({error.reason})") from error


def parse_yaml(path: Path, data: bytes, errors: ErrorCollector) -> Node:
    """Returns as much as can be read, and collects the errors."""
    text = ""
    try:
        text = _as_meant(yaml_text(path, data))
        return _compose(path, text)
    except InputError as error:
        errors.add(error)
    except yaml.MarkedYAMLError as error:
        lines = text.split("\n")
        tabbed = {n: line for n, line in enumerate(lines, 1) if _TAB_INDENTED.match(line)}
        if not (mark := error.problem_mark) or mark.line + 1 not in tabbed:
            errors.add(_syntax_error(path, error))
        else:
            first, *others = (n for n in tabbed if n > mark.line)
            also = f" (also on line {', '.join(map(str, others[:20]))})" * bool(others)
            errors.add(_error(path, first, f"expected spaces, not tabs{also}"))
            with contextlib.suppress(yaml.YAMLError, InputError):
                rest = _compose(path, _TAB_INDENTED.sub("", text))
                errors.unread[path] = "\n".join(tabbed.values())
                return rest
    errors.unread[path] = text
    return Node(path, NOTHING)


def _as_meant(text: str) -> str:
    """Undoes the curly quotes and no-break spaces of word processors and web pages."""

    def straight(found: re.Match[str]) -> str:
        inside = found[3] if found[2] is None else found[2]
        return found[0] if inside is None else "{}'{}'".format(found[1], inside.replace("'", "''"))

    return text if text.isascii() else _QUOTED.sub(straight, text.replace("\u00a0", " "))


def _compose(path: Path, text: str) -> Node:
    _check_size(path, text)
    return Node(path, yaml.compose(text, yaml.CSafeLoader) or NOTHING)


def _check_size(path: Path, text: str) -> None:
    """Counts the parser's events, as composing too deep a file would overflow the stack."""
    n_nodes = 0
    anchors: dict[str | None, tuple[int, int]] = {}  # the size and the height of each
    open_: list[tuple[str | None, int]] = []  # the anchor, and the count at its start
    deepest = [0]  # so far, inside each of those
    for event in yaml.parse(text, yaml.CSafeLoader):
        if isinstance(event, yaml.ScalarEvent):
            anchors[event.anchor] = (size := 1 + event.value.count(" ")), 0
            n_nodes += size
        elif isinstance(event, yaml.CollectionStartEvent):
            anchors[event.anchor] = 1, MAX_DEPTH  # until it ends, an alias would be inside itself
            open_.append((event.anchor, n_nodes))
            deepest.append(len(open_))
            n_nodes += 1
        elif isinstance(event, yaml.CollectionEndEvent):
            (anchor, start), depth = open_.pop(), deepest.pop()
            anchors[anchor] = n_nodes - start, depth - len(open_)
            deepest[-1] = max(depth, deepest[-1])
        elif isinstance(event, yaml.AliasEvent):
            size, height = anchors.get(event.anchor, (1, 0))
            n_nodes, deepest[-1] = n_nodes + size, max(deepest[-1], len(open_) + height)
        if deepest[-1] > MAX_DEPTH or n_nodes > MAX_NODES:
            limit = f"{MAX_NODES:,} words and values, with aliases expanded"
            limit = f"{MAX_DEPTH} levels of nesting" if deepest[-1] > MAX_DEPTH else limit
            assert event.start_mark is not None
            raise _error(path, event.start_mark.line + 1, f"expected at most {limit}")


def _syntax_error(path: Path, error: yaml.MarkedYAMLError) -> InputError:
    mark = error.problem_mark or error.context_mark
    assert mark is not None
    if "nesting depth" in (problem := str(error.problem)):  # newer parsers stop by themselves
        return _error(path, mark.line + 1, f"expected at most {MAX_DEPTH} levels of nesting")
    if error.context_mark and error.context_mark.line != mark.line:
        problem += f" ({error.context} from line {error.context_mark.line + 1})"
    wanted = "expected even indentation, and quotes around each sentence"
    return _error(path, mark.line + 1, f"{problem}; {wanted}")


def _error(path: Path, line: int, message: str) -> InputError:
    return InputError(f"{path}:{line}: {message}", path, line)
