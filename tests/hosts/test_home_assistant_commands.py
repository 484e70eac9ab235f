"""A call counts as taken only if more than the recorder listens for it."""

import contextlib
from types import SimpleNamespace

import pytest

from uvplugin import Result
from uvplugin.config.hosts import HomeAssistantSettings
from uvplugin.hosts.home_assistant.commands import Commands
from uvplugin.hosts.message import CallDetails, Message


@pytest.mark.parametrize(("n_listeners", "is_taken"), [(1, False), (2, True)])
def test_home_assistants_recorder_takes_no_call(n_listeners, is_taken):
    replies = {
        "config": {"state": "RUNNING", "components": ["recorder"]},
        "events": [{"event": "*", "listener_count": n_listeners}],
    }
    api = SimpleNamespace(request=lambda path, *_, **__: replies.get(path))
    call = Message(Result(decision="accept", intent="Help"), None, 0, call=CallDetails("hall"))
    with contextlib.nullcontext() if is_taken else pytest.raises(OSError, match="neither"):
        Commands(api, HomeAssistantSettings(intents=False)).send(call, is_handled=False)
