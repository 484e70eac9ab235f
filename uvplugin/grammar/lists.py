"""Reads and checks templates and slot lists."""

import functools
from collections.abc import Collection, Iterator
from pathlib import Path
from typing import Any, cast

from hassil import parse_sentence
from hassil.expression import TextChunk
from hassil.parser import ParseError
from hassil.util import is_template

from uvplugin.grammar.intents import (
    RISKS,
    ListValue,
    NumberRange,
    Risk,
    SlotList,
    Template,
    Wildcard,
)
from uvplugin.grammar.recordings import read_recording
from uvplugin.yamlfile import Node

MAX_RANGE_SIZE = 20_000
MAX_TEMPLATE_CHARS = 5_000

# After the keys that we use come Home Assistant's own that do not change what is heard or meant.
_VALUE_KEYS = ("in", "recordings", "out", "risk", "context", "metadata")
_RANGE_KEYS = (
    *("from", "to", "step", "fractions", "multiplier"),
    *("type", "digits", "words", "words_language"),
)
_FRACTIONS = {"halves": (0, 5), "tenths": tuple(range(10))}

_parse = functools.lru_cache(maxsize=4096)(parse_sentence)  # a reload changes few of them


def read_template(node: Node) -> Template:
    if len(text := node.text()) > MAX_TEMPLATE_CHARS:
        raise node.error(f"expected at most {MAX_TEMPLATE_CHARS:,} characters in a template")
    try:
        return Template(_parse(text).expression, node)
    except (ParseError, AssertionError, RecursionError) as error:  # hassil asserts on "()"
        wanted = "matching (), [], {} and <> that are not empty, with | and ; in separate groups"
        raise node.expected(wanted) from error


def read_literal(node: Node) -> Template:
    return Template(TextChunk(node.text()), node)


def read_risk(node: Node) -> Risk:
    return cast(Risk, node.choice(RISKS))


def read_values(entries: dict[str, Node], key: str) -> dict[str, Any]:
    return {name: value.value() for name, value in section(entries, key).items()}


def section(entries: dict[str, Node], key: str) -> dict[str, Node]:
    return entries[key].mapping() if key in entries else {}


def read_list(node: Node, without_takes: Collection[Path]) -> SlotList:
    entries = node.mapping(("values", "range", "wildcard"))
    if (wildcard := entries.pop("wildcard", None)) and wildcard.flag() and not entries:
        return Wildcard()
    if len(entries) != 1:
        raise node.error("expected either 'values' or 'range'")
    if "range" in entries:
        return _range(entries["range"])
    if not (values := entries["values"].sequence()):
        raise entries["values"].expected("at least one value")
    return [form for value in values for form in _value_forms(value, without_takes)]


def number_range(source: Node, start: int, stop: int, step: int) -> range:
    if start > stop or step < 1:
        raise source.error("expected a range from low to high, with a step of 1 or more")
    if (stop - start) // step >= MAX_RANGE_SIZE:
        raise source.error(f"expected at most {MAX_RANGE_SIZE:,} numbers in a range")
    return range(start, stop + 1, step)


def _value_forms(node: Node, without_takes: Collection[Path]) -> Iterator[ListValue]:
    """Typed, recorded or both."""
    entries = node.mapping(_VALUE_KEYS) if node.is_mapping else {"in": node}
    out = entries["out"].value() if "out" in entries else None
    risk = read_risk(entries["risk"]) if "risk" in entries else None
    context = read_values(entries, "context")
    if "in" in entries or "recordings" not in entries:
        spoken = entries.get("in") or node.required("in")
        if is_template(spoken.text()):
            yield ListValue(read_template(spoken), out, risk, context)
        else:
            out = spoken.value() if out is None else out
            yield ListValue(read_literal(spoken), out, risk, context)
    if "recordings" in entries:
        if out is None:
            raise node.error("expected the key 'out' here, with the value that the takes stand for")
        if recording := read_recording(entries["recordings"], str(out), without_takes):
            yield ListValue(recording, out, risk, context)


def _range(node: Node) -> NumberRange:
    entries = node.mapping(_RANGE_KEYS)
    step = entries["step"].integer() if "step" in entries else 1
    start, stop = node.required("from").integer(), node.required("to").integer()
    tenths = _FRACTIONS[entries["fractions"].choice(_FRACTIONS)] if "fractions" in entries else (0,)
    numbers = tuple(
        (10 * whole + tenth) / 10 if tenth else whole
        for whole in number_range(node, start, stop, step)
        for tenth in tenths
        if whole < stop or not tenth
    )
    if len(numbers) > MAX_RANGE_SIZE:
        raise node.error(f"expected at most {MAX_RANGE_SIZE:,} numbers, fractions included")
    multiplier = entries["multiplier"].number() if "multiplier" in entries else None
    return NumberRange(numbers, multiplier, node)
