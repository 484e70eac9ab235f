import contextlib
import threading
import time
from types import SimpleNamespace

import pytest

from uvplugin import Result
from uvplugin.config.hosts import HomeAssistantSettings
from uvplugin.delivery.outbox import Outbox
from uvplugin.hosts import message as messages
from uvplugin.hosts.home_assistant.commands import Commands
from uvplugin.hosts.message import ORDINARY_LIFE_S, CallDetails, Message
from uvplugin.hosts.recipient import MAX_WAITING, UnconfirmedError
from uvplugin.service.watch import MicrophoneWatch


def message(urgent=False, age_s=0, name="Go"):
    command = SimpleNamespace(intent=SimpleNamespace(urgent=urgent), meaning=name)
    return Message(Result(decision="accept", intent=name), command, time.monotonic() - age_s)


def flaky(errors):
    def send(message):
        outbox.attempts.append(message)
        if len(outbox.attempts) <= len(errors):
            raise errors[len(outbox.attempts) - 1]

    outbox = Outbox(SimpleNamespace(name="bus", send=send, is_slow=False))
    outbox.attempts = []
    return outbox


@pytest.mark.parametrize("urgent", [False, True])
def test_a_command_that_is_no_call_is_retried_but_never_doubled(urgent):
    outbox = flaky([OSError("down"), UnconfirmedError("lost")])
    outbox.post(message(urgent))
    assert (outbox.close(), len(outbox.attempts)) == (1, 2)


@pytest.mark.parametrize("urgent", [False, True])
def test_a_command_that_is_no_call_is_never_sent_late(caplog, urgent):
    outbox = flaky([])
    outbox.post(message(urgent, age_s=ORDINARY_LIFE_S + 1))
    assert (outbox.close(), outbox.attempts) == (1, [])
    assert "gave up on Go" in caplog.text


def test_retries_keep_the_order_and_a_bug_loses_one_command_only():
    outbox = flaky([OSError("down"), KeyError("bug")])
    for name in ("Bad", "On", "Off"):
        outbox.post(message(name=name))
    assert outbox.close() == 1
    assert [one.result.intent for one in outbox.attempts] == ["Bad", "Bad", "On", "Off"]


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


def test_the_queue_is_bounded(monkeypatch):
    monkeypatch.setattr(messages, "ORDINARY_LIFE_S", 1000)
    awake, sent = threading.Event(), []

    def send(one):
        awake.wait()
        sent.append(one.intent)

    outbox = Outbox(SimpleNamespace(name="bus", send=send, is_slow=False))
    for _ in range(300):
        outbox.post(message())
    awake.set()
    assert (outbox.close(), sent) == (300 - MAX_WAITING, ["Go"] * MAX_WAITING)
