"""What a YAML file may hold. One definition reads it, finds its mistakes and gives its schema."""

import dataclasses
from collections.abc import Callable, Collection, Mapping
from dataclasses import dataclass, field
from typing import Any

from uvplugin.errors import InputError, Mistakes
from uvplugin.yamlnode import Node, closest, one_of

Schema = dict[str, Any]

# To an editor, an unquoted 5 or "on" is no string.
SCALAR: Schema = {"type": ["string", "number", "boolean"]}
_FLAG_WORDS = [
    form for word in ("yes", "no", "on", "off") for form in (word, word.title(), word.upper())
]


@dataclass(frozen=True)
class Shape:
    reader: Callable[[Node, Mistakes], Any]
    schema: Schema = field(default_factory=dict)

    def read(self, node: Node, mistakes: Mistakes) -> Any:
        """None if it is unusable. A part that is unusable is None, or left out of a list."""
        try:
            return self.reader(node, mistakes)
        except InputError as error:
            mistakes.add(error)
            return None

    def about(self, description: str) -> "Shape":
        return dataclasses.replace(self, schema={"description": description} | self.schema)

    def then(self, make: Callable[[Any], Any]) -> "Shape":
        """``make`` gets only what had no mistake, and may raise InputError."""

        def read(node: Node, mistakes: Mistakes) -> Any:
            own = Mistakes()
            own.unread = mistakes.unread
            found = self.read(node, own)
            own.stop()
            return None if found is None else make(found)

        return Shape(read, self.schema)


class Fields(dict[str, Any]):
    """The values of a mapping, with where each was written."""

    def __init__(self, node: Node) -> None:
        self.node = node
        self.nodes: dict[str, Node] = {}


def leaf(read: Callable[[Node], Any], schema: Schema = SCALAR) -> Shape:
    return Shape(lambda node, _: read(node), schema)


def choice(choices: Collection[str]) -> Shape:
    return leaf(lambda node: node.choice(choices), {"enum": list(choices)})


def number_within(low: float, high: float) -> Shape:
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


def list_of(item: Shape, wanted: str | None = None) -> Shape:
    """One item may be written without its dash. With ``wanted``, it must not be empty."""

    def read(node: Node, mistakes: Mistakes) -> list[Any]:
        if not (nodes := node.sequence()) and wanted:
            raise node.lacks(f"expected {wanted}")
        return [found for one in nodes if (found := item.read(one, mistakes)) is not None]

    listed = {"type": "array", "items": item.schema} | ({"minItems": 1} if wanted else {})
    return Shape(read, {"anyOf": [listed, item.schema, *([] if wanted else [{"type": "null"}])]})


def map_of(value: Shape) -> Shape:
    """Under names of the user's choosing."""

    def read(node: Node, mistakes: Mistakes) -> Fields:
        found = Fields(node)
        for name, (_, inner) in node.entries(mistakes.add).items():
            found[name], found.nodes[name] = value.read(inner, mistakes), inner
        return found

    return Shape(read, {"type": ["object", "null"], "additionalProperties": value.schema})


def record(
    keys: Mapping[str, Shape], required: Collection[str] = (), kept: Collection[str] = ()
) -> Shape:
    """A key without a value counts as not given, unless it is ``kept``."""

    def read(node: Node, mistakes: Mistakes) -> Fields:
        if not (node.is_mapping or node.is_empty):
            raise node.expected(f"a mapping with the keys {', '.join(keys)}")
        found, entries = Fields(node), node.entries(mistakes.add)
        for name, (key, inner) in entries.items():
            if name not in keys:
                mistakes.add(key.error(f"unknown key {name!r}; expected {one_of(name, keys)}"))
                # Read as it was meant, so that the mistakes inside it are found, and no others.
                if (name := closest(name, keys) or "") in entries or not name:
                    continue
            if name in kept or not inner.is_empty:
                found[name], found.nodes[name] = keys[name].read(inner, mistakes), inner
        if missing := [name for name in required if name not in found]:
            raise node.lacks(f"expected the key {missing[0]!r} here")
        return found

    properties = {
        name: shape.schema if name in {*kept, *required} else _or_nothing(shape.schema)
        for name, shape in keys.items()
    }
    schema: Schema = {"type": "object" if required else ["object", "null"]}
    schema |= {"properties": properties, "additionalProperties": False}
    return Shape(read, schema | ({"required": list(required)} if required else {}))


def scalar_or(scalar: Shape, mapping: Shape) -> Shape:
    def read(node: Node, mistakes: Mistakes) -> Any:
        return (mapping if node.is_mapping else scalar).reader(node, mistakes)

    return Shape(read, {"anyOf": [scalar.schema, mapping.schema | {"type": "object"}]})


def _or_nothing(schema: Schema) -> Schema:
    inner = {key: value for key, value in schema.items() if key != "description"}
    if not inner or "null" in inner.get("type", ()):
        return schema
    options = [option for option in inner.get("anyOf", [inner]) if option != {"type": "null"}]
    described = {key: schema[key] for key in schema.keys() - inner.keys()}
    return described | {"anyOf": [*options, {"type": "null"}]}
