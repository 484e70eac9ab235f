"""Home Assistant's last known names are never read back damaged."""

import dataclasses
import json

import pytest

from tests.helpers import flipping
from uvplugin.config.hosts import HomeAssistantSettings
from uvplugin.grammar.home import Entity, Home, Place
from uvplugin.hosts.home_assistant import names

pytestmark = pytest.mark.usefixtures("own_folders")


def test_a_flipped_bit_never_changes_the_last_known_names(tmp_path, monkeypatch):
    def unreachable(settings):
        raise ConnectionError

    monkeypatch.setattr(names, "Api", unreachable)
    home = Home((Entity("lock.a", ("Door",), None, "h"),), (Place("h", ("Hall",)),), (), {"d": "h"})
    names.remember(settings := HomeAssistantSettings(), home)
    [kept] = tmp_path.glob("state/*/*.json")
    assert names.current_home(settings) == home
    assert all(names.current_home(settings) in (Home(), home) for _ in flipping(kept))
    kept.write_text(json.dumps(dataclasses.asdict(home)))  # without a checksum
    assert names.current_home(settings) == home
