"""Reads the names of what Home Assistant exposes to Assist, and remembers the last it gave."""

import contextlib
import dataclasses
import logging
from pathlib import Path
from typing import Any

from uvplugin.config.hosts import HomeAssistantSettings
from uvplugin.errors import InputError
from uvplugin.grammar.home import Entity, Home, Place
from uvplugin.hosts.home_assistant.api import Api, Session
from uvplugin.util.storage import read_state, state_file, write_state

SATELLITE = "assist_satellite."  # what their entity ids begin with
START_CONVERSATION = 2  # among a satellite's supported_features

log = logging.getLogger(__name__)


def current_home(settings: HomeAssistantSettings) -> Home:
    """Reads the names now, and falls back on the last known ones, or on none."""
    try:
        with Api(settings).session() as session:
            return remember(settings, read_home(session))
    except (OSError, InputError) as error:
        log.warning("home_assistant: using the last known names (%s)", error)
    with contextlib.suppress(ValueError, TypeError, LookupError):
        kept = read_state(_file(settings))
        areas, floors = (
            tuple(Place(id_, tuple(names), floor) for id_, names, floor in kept[key])
            for key in ("areas", "floors")
        )
        entities = tuple(Entity(id_, tuple(names), *rest) for id_, names, *rest in kept["entities"])
        return Home(entities, areas, floors, kept["locations"], tuple(kept["conversing"]))
    return Home()


def remember(settings: HomeAssistantSettings, home: Home) -> Home:
    try:
        write_state(_file(settings), dataclasses.asdict(home))
    except InputError as error:
        log.warning("%s; the names will not outlast a restart", error)
    return home


def read_home(session: Session) -> Home:
    return home_of(session, read_states(session))


def read_states(session: Session) -> list[dict[str, Any]]:
    if session.call("get_config")["state"] != "RUNNING":  # until then, entities are missing
        raise ConnectionError("Home Assistant is starting or stopping")
    return session.call("get_states")


def home_of(session: Session, rows: list[dict[str, Any]]) -> Home:
    states = {state["entity_id"]: state["attributes"] for state in rows}
    exposure = session.call("homeassistant/expose_entity/list")["exposed_entities"]
    exposed = sorted(id_ for id_ in states if exposure.get(id_, {}).get("conversation"))
    satellites = sorted(id_ for id_ in states if id_.startswith(SATELLITE))
    entries = session.call("config/entity_registry/get_entries", entity_ids=exposed + satellites)
    locations = _device_areas(session.call("config/device_registry/list"))
    areas = {
        id_: entry["area_id"] or locations.get(entry["device_id"])
        for id_, entry in entries.items()
        if entry
    }
    locations |= {id_: area for id_ in satellites if (area := areas.get(id_))}
    return Home(
        tuple(_entity(id_, states[id_], entries[id_], areas.get(id_)) for id_ in exposed),
        _places(session.call("config/area_registry/list"), "area_id"),
        _places(session.call("config/floor_registry/list"), "floor_id"),
        locations,
        tuple(s for s in satellites if states[s].get("supported_features", 0) & START_CONVERSATION),
    )


def _entity(id_: str, attributes: dict[str, Any], entry: Any, area: str | None) -> Entity:
    shown = str(attributes.get("friendly_name") or id_.partition(".")[2].replace("_", " "))
    # In the aliases, null stands for the entity's own name, which users may leave out.
    names = (shown if alias is None else alias for alias in (entry["aliases"] if entry else [None]))
    kept = tuple(dict.fromkeys(filter(None, map(str.strip, names))))
    has_device = bool(entry and entry["device_id"])
    return Entity(id_, kept, attributes.get("device_class"), area, has_device)


def _device_areas(devices: list[dict[str, Any]]) -> dict[str, str]:
    own = {device["id"]: device["area_id"] for device in devices}
    areas = {d["id"]: d["area_id"] or own.get(d.get("parent_device_id")) for d in devices}
    return {device: area for device, area in areas.items() if area}


def _places(rows: list[dict[str, Any]], key: str) -> tuple[Place, ...]:
    return tuple(
        Place(row[key], (row["name"], *sorted(filter(str.strip, row["aliases"]))), row["floor_id"])
        for row in sorted(rows, key=lambda row: row[key])
    )


def _file(settings: HomeAssistantSettings) -> Path:
    return state_file("names", settings.url.url)
