"""Contacts are told when a microphone is lost and when it returns."""

import time
from types import SimpleNamespace

from uvplugin.service.watch import MicrophoneWatch


def test_contacts_are_told_once_of_each_satellite_that_is_lost(monkeypatch):
    told = []
    microphones = MicrophoneWatch(SimpleNamespace(post=lambda notice: told.append(notice.title)))
    for now, states, is_deaf in [
        (0, {"hall": True, "attic": False, "sold": False}, False),
        (599, {"hall": True, "attic": False}, False),
        (601, {"hall": False, "attic": False}, False),
        (1200, {"hall": False, "attic": False}, True),
        (1201, {"hall": True, "attic": False}, False),
    ]:
        monkeypatch.setattr(time, "monotonic", lambda now=now: now)
        microphones.note_all(states)
        microphones.check()
        assert microphones.is_deaf == is_deaf
    assert told == ["Not listening (attic)", "Not listening (hall)", "Listening again (hall)"]
