"""Checks for `doctor` where calls for help would go, and sends a test call."""

from collections.abc import Collection, Sequence

from uvplugin.config import Config
from uvplugin.delivery.calls.store import StoredCall
from uvplugin.delivery.dispatch import takers_of_call
from uvplugin.grammar.intents import CALL_INTENT, Intent
from uvplugin.hosts.message import new_id
from uvplugin.hosts.recipient import Recipient
from uvplugin.hosts.recipients import NOWHERE, recipient_makers
from uvplugin.service.service import Service
from uvplugin.util.health import Checkup

TEST_S = 20.0
NO_CALLS = f"no intent is a call for help; name one {CALL_INTENT}, or give it 'call: true'"


def routes(config: Config, intents: Collection[Intent], working: Sequence[Recipient]) -> Checkup:
    names = [intent.name for intent in intents if intent.call]
    if not names and recipient_makers(config) and any(intent.urgent for intent in intents):
        yield "note", f"{NO_CALLS}. Other urgent commands are neither stored nor repeated"
    for name in names:
        takers = []
        for recipient in takers_of_call(working, name):
            try:
                recipient.check_calls()
                takers.append(recipient)
            except OSError as error:
                yield "problem", f"{recipient.name} would not take {name}: {error}"
        if takers:
            yield "ok", f"{name} goes to {', '.join(one.name for one in takers)}"
        elif config.hosts.wyoming:
            where = "the Assist pipeline that heard it"
            yield "note", f"{name} goes only to {where}, which is unproven"
        else:
            yield "problem", f"{name}: {NOWHERE}"
        for one in takers:
            if why := one.unproven:
                yield "note", f"{one.name}: delivery is unproven, as {why}; try --test-call"
        if takers and not any(one.is_contact for one in takers):
            yield "note", "without hosts.notify, nobody is told of a late call or a dead microphone"
    if names and not (config.area or config.hosts.wyoming):
        yield "note", "a call names this machine as its room; set 'area' in config.yaml"


def send_test_call(config: Config) -> Checkup:
    """Stores, sends and announces it like a real call, but tells the second contact at once."""
    service = Service(config, "test")
    dispatch, names = service.dispatch, service.call_intents
    service.start()
    try:
        tests = (StoredCall.of_test(new_id(), service.origin.room, name) for name in names)
        sent = [dispatch.calls.send(dispatch.calls.hold(test, None, TEST_S)) for test in tests]
        dispatch.calls.wait(TEST_S, until_tried=True)
    finally:
        dispatch.calls.drop_tests()
        service.close()
    if not names:
        yield "problem", NO_CALLS
    if problem := service.health.report["problems"].get("call_store"):
        yield "problem", problem
    for name, call in zip(names, sent, strict=True):
        if not (takers := [one.name for one in dispatch.recipients if one.takes(name, True)]):
            yield "problem", f"{name}: {NOWHERE}"
        for taker in takers:
            if taker in call.stored.delivered:
                yield "ok", f"{taker} took {name}; check that it reached a person"
            else:
                trouble = call.attempts[taker].trouble or "there was no answer"
                yield "problem", f"{taker} did not take {name}: {trouble}"
