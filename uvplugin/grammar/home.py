"""Holds Home Assistant's entities, areas and floors, and finds those that a command means."""

import functools
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any, NamedTuple


class Entity(NamedTuple):
    id: str
    names: tuple[str, ...]
    device_class: str | None = None
    area: str | None = None  # an id
    has_device: bool = False

    @property
    def domain(self) -> str:
        return self.id.partition(".")[0]

    @property
    def context(self) -> dict[str, str]:
        """What ``requires_context`` is checked against."""
        extra = {"device_class": self.device_class} if self.device_class else {}
        return {"domain": self.domain} | extra


class Place(NamedTuple):
    """An area or a floor."""

    id: str
    names: tuple[str, ...]  # its own, then its aliases
    floor: str | None = None


@dataclass(frozen=True)
class Home:
    entities: tuple[Entity, ...] = ()
    areas: tuple[Place, ...] = ()
    floors: tuple[Place, ...] = ()
    # The area id of each device and satellite. No sentence depends on it.
    locations: dict[str, str] = field(default_factory=dict)
    conversing: tuple[str, ...] = ()  # the satellites that can ask, and then listen

    @functools.cached_property
    def _by_name(self) -> dict[str, list[Entity]]:
        found: dict[str, list[Entity]] = {}
        for entity in self.entities:
            for key in dict.fromkeys(map(name_key, (entity.id, *entity.names))):
                found.setdefault(key, []).append(entity)
        return found

    def named(self, name: object) -> list[Entity]:
        """Looks entities up by a name, an alias or an id."""
        return self._by_name.get(name_key(name), [])

    def area(self, name: object) -> Place | None:
        return next(iter(_called(self.areas, name)), None)

    def area_of(self, *devices: str | None) -> Place | None:
        """Returns the area of the first device that has one."""
        ids = (self.locations[device] for device in devices if device in self.locations)
        return self.area(next(ids, None))

    def matching(self, slots: Mapping[str, Any]) -> list[Entity]:
        """The entities that a built-in intent would pick with these slots."""
        given = {slot: value for slot, value in slots.items() if value is not None}
        by_name = given.get("name", "all") != "all"
        found = self.named(given["name"]) if by_name else list(self.entities)
        for slot in given.keys() & {"domain", "device_class"}:
            wanted = given[slot] if isinstance(given[slot], list) else [given[slot]]
            found = [entity for entity in found if getattr(entity, slot) in wanted]
        if "area" in given:
            areas = {area.id for area in _called(self.areas, given["area"])}
            found = [entity for entity in found if entity.area in areas]
        if "floor" in given:
            floors = {floor.id for floor in _called(self.floors, given["floor"])}
            areas = {area.id for area in self.areas if area.floor in floors}
            found = [entity for entity in found if entity.area in areas]
        return found


def name_key(name: object) -> str:
    return " ".join(str(name).casefold().split())


def _called(places: tuple[Place, ...], name: object) -> list[Place]:
    key = name_key(name or "")
    return [place for place in places if key in map(name_key, (place.id, *place.names))]
