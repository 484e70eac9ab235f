"""Defines schemas, each of which reads YAML, finds its errors and gives its JSON Schema."""

from collections.abc import Callable, Collection, Mapping
from dataclasses import dataclass
from typing import Any

from uvplugin.errors import ErrorCollector, InputError
from uvplugin.yaml_schema.node import Node, closest, one_of

JsonSchema = dict[str, Any]

# To an editor, an unquoted 5 or "on" is no string.
SCALAR: JsonSchema = {"type": ["string", "number", "boolean"]}
_FLAG_WORDS = [
    form for word in ("yes", "no", "on", "off") for form in (word, word.title(), word.upper())
]


@dataclass(frozen=True)
class Schema:
    reader: Callable[[Node, ErrorCollector], Any]
    json_schema: JsonSchema

    def read(self, node: Node, errors: ErrorCollector) -> Any:
        """Returns None if it is unusable. An unusable part is None, or left out of a list."""
        try:
            return self.reader(node, errors)
        except InputError as error:
            errors.add(error)
            return None

    def about(self, description: str) -> "Schema":
        return Schema(self.reader, {"description": description} | self.json_schema)

    def then(self, make: Callable[[Any], Any]) -> "Schema":
        """Converts a value that had no error with ``make``, which may raise InputError."""

        def read(node: Node, errors: ErrorCollector) -> Any:
            own = ErrorCollector()
            own.unread = errors.unread
            found = self.read(node, own)
            own.raise_if_any()
            return None if found is None else make(found)

        return Schema(read, self.json_schema)


class Fields(dict[str, Any]):
    """The values of a mapping, with where each was written."""

    def __init__(self, node: Node) -> None:
        self.node = node
        self.nodes: dict[str, Node] = {}


def leaf(read: Callable[[Node], Any], json_schema: JsonSchema = SCALAR) -> Schema:
    return Schema(lambda node, _: read(node), json_schema)


def choice(choices: Collection[str]) -> Schema:
    return leaf(lambda node: node.choice(choices), {"enum": list(choices)})


def number_within(low: float, high: float) -> Schema:
    def read(node: Node) -> float:
        if not low < node.number() <= high:
            raise node.expected(f"more than {low}, and at most {high}")
        return node.number()

    return leaf(read, {"type": "number", "exclusiveMinimum": low, "maximum": high})


TEXT = leaf(Node.text)
FILE = leaf(Node.file)
FLAG = leaf(Node.flag, {"enum": [True, False, *_FLAG_WORDS]})
NUMBER = leaf(Node.number, {"type": "number"})
ANYTHING = leaf(Node.value, {})


def list_of(item: Schema, wanted: str | None = None) -> Schema:
    """One item may be written without its dash. With ``wanted``, it must not be empty."""

    def read(node: Node, errors: ErrorCollector) -> list[Any]:
        if not (nodes := node.sequence()) and wanted:
            raise node.lacks(f"expected {wanted}")
        return [found for one in nodes if (found := item.read(one, errors)) is not None]

    listed = {"type": "array", "items": item.json_schema}
    if wanted:
        return Schema(read, {"anyOf": [listed | {"minItems": 1}, item.json_schema]})
    return Schema(read, {"anyOf": [listed, item.json_schema, {"type": "null"}]})


def map_of(value: Schema) -> Schema:
    """Reads a mapping whose keys the user chooses."""

    def read(node: Node, errors: ErrorCollector) -> Fields:
        found = Fields(node)
        for name, (_, inner) in node.entries(errors.add).items():
            found[name], found.nodes[name] = value.read(inner, errors), inner
        return found

    return Schema(read, {"type": ["object", "null"], "additionalProperties": value.json_schema})


def record(
    keys: Mapping[str, Schema], required: Collection[str] = (), kept: Collection[str] = ()
) -> Schema:
    """Reads a mapping of known keys. An empty key counts as not given, unless it is ``kept``."""

    def read(node: Node, errors: ErrorCollector) -> Fields:
        if not (node.is_mapping or node.is_empty):
            raise node.expected(f"a mapping with the keys {', '.join(keys)}")
        found, entries = Fields(node), node.entries(errors.add)
        for name, (key, inner) in entries.items():
            if name not in keys:
                errors.add(key.error(f"unknown key {name!r}; expected {one_of(name, keys)}"))
                # Read as it was meant, so that the errors inside it are found, and no others.
                if (name := closest(name, keys) or "") in entries or not name:
                    continue
            if name in kept or not inner.is_empty:
                found[name], found.nodes[name] = keys[name].read(inner, errors), inner
        if missing := [name for name in required if name not in found]:
            raise node.lacks(f"expected the key {missing[0]!r} here")
        return found

    properties = {
        name: schema.json_schema if name in {*kept, *required} else _or_nothing(schema.json_schema)
        for name, schema in keys.items()
    }
    kind = "object" if required else ["object", "null"]
    mapping = {"type": kind, "properties": properties, "additionalProperties": False}
    return Schema(read, mapping | ({"required": list(required)} if required else {}))


def scalar_or(scalar: Schema, mapping: Schema) -> Schema:
    def read(node: Node, errors: ErrorCollector) -> Any:
        return (mapping if node.is_mapping else scalar).reader(node, errors)

    return Schema(read, {"anyOf": [scalar.json_schema, mapping.json_schema | {"type": "object"}]})


def _or_nothing(json_schema: JsonSchema) -> JsonSchema:
    inner = {key: value for key, value in json_schema.items() if key != "description"}
    if not inner or "null" in inner.get("type", ()):
        return json_schema
    options = [option for option in inner.get("anyOf", [inner]) if option != {"type": "null"}]
    described = {key: json_schema[key] for key in json_schema.keys() - inner.keys()}
    return described | {"anyOf": [*options, {"type": "null"}]}
