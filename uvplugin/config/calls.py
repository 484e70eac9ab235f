"""Reads the ``acknowledge`` section of config.yaml."""

from dataclasses import dataclass

from uvplugin.config.direct import CONTACTS
from uvplugin.config.secrets import Secret
from uvplugin.errors import ErrorCollector
from uvplugin.yaml_schema.node import Node
from uvplugin.yaml_schema.schema import FLAG, Fields, Schema, number_within, record

STALE_S = 15 * 60  # later than this, a call for help is news for people, and starts no automation
MAX_REPEATS = 20


@dataclass(frozen=True)
class Acknowledgement:
    repeats: int = 3
    seconds: float = 180.0
    second_contact: tuple[Secret, ...] = ()


def _acknowledgement(fields: Fields) -> Acknowledgement:
    wanted = Acknowledgement(**fields)
    if not isinstance(wanted.repeats, int):
        raise fields.nodes["repeats"].expected("a whole number")
    if wanted.repeats * wanted.seconds >= STALE_S:
        raise fields.node.error(f"expected 'repeats' times 'seconds' to be less than {STALE_S}")
    return wanted


_SECTION = record(
    {
        "repeats": number_within(0, MAX_REPEATS).about("How often a call is sent again"),
        "seconds": number_within(0, STALE_S).about("Between the repeats"),
        "second_contact": CONTACTS.about("Apprise URLs that get the repeats too"),
    }
).then(_acknowledgement)


def _read(node: Node, errors: ErrorCollector) -> Acknowledgement | None:
    if node.is_mapping:
        return _SECTION.read(node, errors)
    return Acknowledgement() if node.flag() else None


ACKNOWLEDGEMENT = Schema(_read, {"anyOf": [FLAG.json_schema, _SECTION.json_schema]})
