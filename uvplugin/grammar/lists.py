"""Reads templates and slot lists from their YAML nodes."""

import functools
from collections.abc import Collection, Iterator
from decimal import Decimal
from pathlib import Path
from typing import Any

from hassil import parse_sentence
from hassil.expression import TextChunk
from hassil.parser import ParseError
from hassil.util import is_template

from uvplugin.errors import ErrorCollector
from uvplugin.grammar.intents import ListValue, NumberRange, SlotList, Template, Wildcard
from uvplugin.grammar.recordings import read_recording
from uvplugin.yaml_schema.node import Node
from uvplugin.yaml_schema.schema import Fields

MAX_RANGE_SIZE = 10_001
MAX_TEMPLATE_CHARS = 5_000
FRACTIONS = {"halves": 2, "tenths": 10}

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


def read_list(fields: Fields, without_takes: Collection[Path], errors: ErrorCollector) -> SlotList:
    if not (kinds := fields.keys() - {"wildcard"}) and fields.get("wildcard"):
        return Wildcard()
    if len(kinds) != 1:
        raise fields.node.lacks("expected either 'values' or 'range'")
    values: list[ListValue] = []
    for value in fields.get("values") or []:
        with errors.collecting():
            values += _value_forms(value, without_takes, errors)
    return fields.get("range") or values


def read_range(fields: Fields) -> NumberRange:
    bounds = fields["from"], fields["to"], fields.get("step", 1)
    n_parts = FRACTIONS.get(fields.get("fractions", ""), 1)
    return number_range(fields.node, *bounds, n_parts, fields.get("multiplier"))


def number_range(
    source: Node,
    start: float,
    stop: float,
    step: float,
    n_parts: int = 1,
    multiplier: float | None = None,
) -> NumberRange:
    """Each step is followed by its own fractions."""
    first, last, size = (Decimal(str(number)) for number in (start, stop, step))
    if first > last or size <= 0:
        raise source.error("expected a range from low to high, with a step above 0")
    if (n_steps := int((last - first) / size)) * n_parts >= MAX_RANGE_SIZE:
        raise source.error(f"expected at most {MAX_RANGE_SIZE:,} numbers in a range")
    return NumberRange(first, last, size, n_steps + 1, n_parts, multiplier, source)


def _value_forms(
    given: Node | Fields, without_takes: Collection[Path], errors: ErrorCollector
) -> Iterator[ListValue]:
    """Yields a value's typed form, its recorded form, or both."""
    fields: dict[str, Any] = {"in": given} if isinstance(given, Node) else given
    out, risk, context = fields.get("out"), fields.get("risk"), dict(fields.get("context") or {})
    if spoken := fields.get("in"):
        if is_template(spoken.text()):
            yield ListValue(read_template(spoken), out, risk, context)
        else:
            out = spoken.value() if out is None else out
            yield ListValue(read_literal(spoken), out, risk, context)
    if not isinstance(fields, Fields):
        return
    if not fields.keys() & {"in", "recordings"}:
        raise fields.node.lacks("expected the key 'in' here")
    if takes := fields.get("recordings"):
        if out is None:
            raise fields.node.lacks("expected the key 'out' here, with what the takes stand for")
        if recording := read_recording(takes, str(out), without_takes, errors):
            yield ListValue(recording, out, risk, context)
