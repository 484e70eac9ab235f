"""A made-up house with 300 entities, and a configuration that uses it with the stock sentences."""

import itertools
import socket
from pathlib import Path

from uvplugin.config import load_config
from uvplugin.grammar.home import Entity, Home, Place
from uvplugin.hosts.home_assistant.names import remember

ROOMS = """Kitchen, Bedroom, Bathroom, Living Room, Dining Room, Hall, Office, Garage, Porch,
Garden, Attic, Basement, Nursery, Guest Room, Laundry"""
THINGS = """light Light, light Lamp, light Ceiling Light, light Desk Lamp, light LED Strip,
light Spotlights, switch Plug, switch Heater, fan Fan, cover Blinds, cover Curtains, lock Door,
media_player Speaker, media_player TV, climate Thermostat, sensor Temperature, sensor Humidity,
binary_sensor Window, scene Relax, script Goodnight"""


def house() -> Home:
    rooms = [room.strip() for room in ROOMS.split(",")]
    things = [thing.strip().split(" ", 1) for thing in THINGS.split(",")]
    entities = (
        Entity(f"{domain}.e{number}", (f"{room} {name}",), area=room)
        for number, (room, (domain, name)) in enumerate(itertools.product(rooms, things))
    )
    floors = Place("0", ("Downstairs",)), Place("1", ("Upstairs",))
    areas = (Place(room, (room,), str(number % 2)) for number, room in enumerate(rooms))
    return Home(tuple(entities), tuple(areas), floors)


def write_house(folder: Path, absent: socket.socket, intents: Path) -> Path:
    """Its names are the last known of a Home Assistant at ``absent``, which is not listening."""
    (folder / "token").write_text("none")
    (path := folder / "house.yaml").write_text(
        f"intents: {intents}\narea: Kitchen\nhosts:\n  home_assistant:\n"
        f"    url: http://127.0.0.1:{absent.getsockname()[1]}\n"
        "    token: {file: token}\n    stock_sentences: true\n"
    )
    settings = load_config(path).hosts.home_assistant
    assert settings is not None
    remember(settings, house())
    return path
