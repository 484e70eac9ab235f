"""An ordinary command is retried in order, and is never doubled or sent late."""

import threading
import time
from types import SimpleNamespace

import pytest

from uvplugin import Result
from uvplugin.delivery.outbox import Outbox
from uvplugin.hosts import message as messages
from uvplugin.hosts.message import ORDINARY_LIFE_S, Message
from uvplugin.hosts.recipient import MAX_WAITING, UnconfirmedError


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
