import threading
import time
from types import SimpleNamespace

from uvplugin import Result
from uvplugin.hosts import delivery
from uvplugin.hosts.delivery import Message, Outbox, UnconfirmedError


def message(urgent=False, age_s=0, name="Go"):
    command = SimpleNamespace(intent=SimpleNamespace(urgent=urgent), meaning=name)
    return Message(Result(decision="accept", intent=name), command, time.monotonic() - age_s)


def flaky(errors):
    def send(message):
        outbox.attempts.append(message)
        if len(outbox.attempts) <= len(errors):
            raise errors[len(outbox.attempts) - 1]

    outbox = Outbox("bus", send, lambda: outbox.alarms.append(True))
    outbox.attempts, outbox.alarms = [], []
    return outbox


def test_an_urgent_command_is_retried_with_one_id_and_an_alarm(caplog):
    outbox = flaky([OSError("down"), UnconfirmedError("lost")])
    outbox.post(call := message(urgent=True, age_s=100))
    assert (outbox.close(), outbox.attempts, outbox.alarms) == (0, [call] * 3, [True])
    assert "\abus: urgent Go not delivered" in caplog.text


def test_an_ordinary_command_is_retried_but_never_doubled():
    outbox = flaky([OSError("down"), UnconfirmedError("lost")])
    outbox.post(message())
    assert (outbox.close(), len(outbox.attempts), outbox.alarms) == (1, 2, [])


def test_an_ordinary_command_is_never_sent_late(caplog):
    outbox = flaky([])
    outbox.post(message(age_s=delivery.ORDINARY_LIFE_S + 1))
    assert (outbox.close(), outbox.attempts) == (1, [])
    assert "gave up on Go" in caplog.text


def test_retries_keep_the_order_and_a_bug_loses_one_command_only():
    outbox = flaky([OSError("down"), KeyError("bug")])
    for name in ("Bad", "On", "Off"):
        outbox.post(message(name=name))
    assert outbox.close() == 1
    assert [one.result.intent for one in outbox.attempts] == ["Bad", "Bad", "On", "Off"]


def test_the_queue_is_bounded_and_keeps_a_call_for_help(monkeypatch):
    monkeypatch.setattr(delivery, "ORDINARY_LIFE_S", 1000)
    awake, sent = threading.Event(), []
    outbox = Outbox("bus", lambda one: awake.wait() and sent.append(one.result.intent), print)
    for _ in range(300):
        outbox.post(message())
    for _ in range(300):
        outbox.post(message(urgent=True, name="Help"))
    awake.set()
    assert outbox.close() == 300 - delivery.MAX_WAITING
    assert sent == ["Go"] * delivery.MAX_WAITING + ["Help"]
