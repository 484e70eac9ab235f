"""Sends each call for help until it has reached everyone, and tells the caller how it went."""

import collections
import dataclasses
import logging
import math
import threading
import time
from collections.abc import Callable, Sequence
from concurrent.futures import Future
from typing import Any

from uvplugin.config.calls import Acknowledgement
from uvplugin.delivery.calls.call import Attempts, Call
from uvplugin.delivery.calls.store import PATIENCE_S, CallStore, StoredCall
from uvplugin.delivery.notices import Notices
from uvplugin.delivery.voice import Voice
from uvplugin.dialogue import prompts
from uvplugin.grammar.command import Command
from uvplugin.hosts import wording
from uvplugin.hosts.message import Notice
from uvplugin.hosts.recipient import Recipient
from uvplugin.util.background import in_background, is_done
from uvplugin.util.health import Health

CALL_TICK_S = 0.05
FIRST_ALARM_S = 5.0  # or sooner, once everyone has failed to take it
ALARM_EVERY_S, LOG_EVERY_S = 20.0, 5.0
SAVE_AGAIN_S = 5.0
JOINING_S = 300.0  # a new call joins one that is this recent, and is not getting through
N_REMEMBERED, REMEMBERED_S = 16, 6 * 3600.0  # finished calls, which may yet be withdrawn

log = logging.getLogger(__name__)


class Calls:
    """Thread-safe. Each try has its own thread, so no recipient waits for another."""

    def __init__(
        self,
        recipients: Sequence[Recipient],
        store: CallStore | None,
        wanted: Acknowledgement | None,
        voice: Voice,
        notices: Notices,
        health: Health,
        on_send: Callable[[Call], None],
    ) -> None:
        self._recipients, self._store, self._wanted = recipients, store, wanted
        self._voice, self._notices, self._health = voice, notices, health
        self._on_send = on_send
        self._changed = threading.Condition()
        self._open: list[Call] = []
        self._finished: collections.deque[Call] = collections.deque(maxlen=N_REMEMBERED)
        self._save_again_at = 0.0
        self._is_closed = False

    def start(self) -> None:
        threading.Thread(target=self._run, daemon=True).start()

    def restore(self) -> None:
        """Resumes the calls that an earlier run left, and sends any whose question was open."""
        if self._store is None:
            return
        found, problems = self._store.load()
        self._store.reserve_space()
        for problem in problems:
            self._health.set("unread_call", problem)
            text = "A stored call cannot be read. Please check that nobody needs help."
            self._notices.post(Notice("call_unreadable", "A call for help may be lost", text))
        with self._changed:
            for stored in found:
                call = Call(stored, None, time.monotonic(), is_restored=True)
                call.is_told = call.is_delivered
                log.warning("taking up %s", _named(call))
                self._open.append(call)
                self._release(call)

    def hold(self, stored: StoredCall, command: Command | None, within_s: float) -> Call:
        """Stores a call that has been heard. Unless it is discarded by then, it is sent."""
        now = time.monotonic()
        call = Call(stored, command, now - (time.time() - stored.time), held_until=now + within_s)
        with self._changed:
            self._open.append(call)
            saving = self._save(call)
            self._changed.notify_all()
        if saving:
            is_done(saving, PATIENCE_S)
        return call

    def revise(self, call: Call, command: Command, within_s: float, **changes: Any) -> None:
        """Updates a held call as more becomes known of it."""
        with self._changed:
            if call.held_until is not None:
                call.command, call.held_until = command, time.monotonic() + within_s
                if (revised := dataclasses.replace(call.stored, **changes)) != call.stored:
                    call.stored = revised
                    self._save(call)

    def send(self, call: Call, silent_s: float = 0.0) -> Call:
        """Returns the call that goes: this one, or a recent one that is still waiting.

        For ``silent_s`` the caller is told nothing, but by ``news``.
        """
        with self._changed:
            if call.held_until is not None:
                call = self._merged(call)
                self._release(call)
            call.silent_until = time.monotonic() + silent_s
            return call

    def discard(self, call: Call) -> bool:
        """Drops a held call. Returns False if it has been sent already."""
        with self._changed:
            if is_held := call.held_until is not None:
                call.held_until, call.is_answered = None, True
                self._end(call)
            return is_held

    def confirm(self, call: Call) -> None:
        """Marks a call as confirmed. Contacts who were told that it was doubtful are told again."""
        with self._changed:
            if (stored := call.stored).confirmed:
                return
            was_doubtful, stored.confirmed, stored.doubtful = stored.doubtful, True, False
            contacts = {one.name for one in self._recipients if one.is_contact}
            if was_doubtful and self._recipients:
                stored.delivered |= dict.fromkeys(contacts & stored.delivered.keys(), -1)
                if call in self._finished and not call.is_answered:
                    self._finished.remove(call)
                    self._open.append(call)
            self._save(call)
            self._changed.notify_all()

    def settle(self, call: Call, taker: str | None) -> None:
        """Ends a call that has no recipients of its own. ``taker`` is what took it, if anything."""
        with self._changed:
            if taker:
                call.stored.delivered[taker] = 0
            self._tell(call, has_failed=True)
            self._end(call)

    def news(self, call: Call) -> str:
        """Returns what to tell the caller, once that is known or ``silent_until`` has come."""
        with self._changed:
            self._changed.wait_for(
                lambda: call.is_delivered or self._has_failed(call),
                max(call.silent_until - time.monotonic(), 0),
            )
            call.is_told, call.silent_until = call.is_delivered, 0
            call.next_alarm_at = time.monotonic() + ALARM_EVERY_S
            return prompts.CALLED if call.is_delivered else prompts.UNDELIVERED

    def acknowledge(self, name: str | None, by: str) -> None:
        """Acknowledges the call with this id, or else every call that someone can have seen."""
        with self._changed:
            calls = [
                call
                for call in self._unanswered()
                if (call.stored.id == name if name else call.is_delivered or call.is_stale)
            ]
            if not calls:
                log.warning("%s: there is no such call to acknowledge", by)
                return
            self._answer(calls, "call_acknowledged", "Call acknowledged", f"acknowledged by {by}")
            self._voice.say(prompts.ACKNOWLEDGED, calls[-1].stored.device)

    def end_in(self, room: str, is_withdrawn: bool) -> None:
        """Ends the calls from this room on a spoken command, or all calls if it made none."""
        with self._changed:
            calls = self._unanswered()
            calls = [call for call in calls if call.stored.room == room] or calls
            if is_withdrawn:
                self._answer(calls, "call_withdrawn", "Call withdrawn", f"withdrawn in {room}")
            else:
                how = f"ended in {room}, as help has arrived"
                self._answer(calls, "help_arrived", "Help has arrived", how)

    def send_held(self) -> None:
        with self._changed:
            for call in [call for call in self._open if call.held_until is not None]:
                self.send(call)

    def wait(self, within_s: float, until_tried: bool = False) -> list[Call]:
        """Waits for delivery before closing. Returns the calls that someone is still owed.

        With ``until_tried``, it does not wait for a recipient that has failed.
        """

        def is_over(call: Call) -> bool:
            return all(until_tried and one.trouble for one in self._attempts(call))

        with self._changed:
            self._changed.wait_for(lambda: all(map(is_over, self._open)), within_s)
            self.step()
            for call in self._open:
                self._tell(call, has_failed=True)
            return [c for c in self._open if self._owed(c) or not (c.is_delivered or c.is_stale)]

    def drop_tests(self) -> None:
        with self._changed:
            for call in [call for call in self._open if call.stored.test]:
                self._end(call)

    def close(self) -> None:
        """Stops sending. Unfinished calls stay on disk."""
        with self._changed:
            self._is_closed = True
            self._changed.notify_all()
        if self._store:
            self._store.close()

    def step(self) -> None:
        """Starts the tries that are due, tells the caller, and updates the health."""
        with self._changed:
            now = time.monotonic()
            for call in list(self._open):
                if call.held_until is not None and now >= call.held_until:
                    log.warning("sending a call for help that no host has asked about")
                    self.send(call)
            if self._store and self._store.has_failed and now >= self._save_again_at:
                self._save_again_at = now + SAVE_AGAIN_S
                for call in self._open:
                    self._save(call)
            troubles = []
            for call in [call for call in self._open if call.held_until is None]:
                owed = self._owed(call)
                for recipient in owed:
                    attempts = call.attempts.setdefault(recipient.name, Attempts())
                    if not attempts.is_running and now >= attempts.next_at:
                        self._try(call, recipient, attempts)
                self._tell(call, self._has_failed(call))
                if not owed and call.is_finished(self._wanted):
                    self._end(call)
                elif trouble := self._trouble(call, owed):
                    troubles.append(trouble)
            self._health.set("undelivered", "; ".join(troubles) or None)

    def _run(self) -> None:
        with self._changed:
            while not self._is_closed:
                try:
                    self.step()
                except Exception:  # out of threads or memory, perhaps; the calls must go on
                    log.exception("a call for help could not be sent; trying again")
                is_pressing = any(not call.is_stale for call in self._open)
                self._changed.wait(CALL_TICK_S if is_pressing else 1.0 if self._open else None)

    def _owed(self, call: Call) -> list[Recipient]:
        return call.owed(self._recipients, self._wanted)

    def _attempts(self, call: Call) -> list[Attempts]:
        return [call.attempts.get(one.name, Attempts()) for one in self._owed(call)]

    def _has_failed(self, call: Call) -> bool:
        tried = self._attempts(call)
        all_failed = bool(tried) and all(attempts.trouble for attempts in tried)
        return all_failed or time.monotonic() > call.sent_at + FIRST_ALARM_S

    def _trouble(self, call: Call, owed: list[Recipient]) -> str | None:
        failing = [one.name for one in owed if call.attempts[one.name].trouble]
        if not (failing or (not call.is_delivered and self._has_failed(call))):
            return None
        whom = ", ".join(failing) if call.is_delivered else "anyone"
        return f"{_named(call)} has not reached {whom}"

    def _merged(self, call: Call) -> Call:
        """Merges it with earlier calls of its kind and room, so that repeats flood nobody."""
        call.held_until = None
        for earlier in list(self._open):
            if earlier is call or earlier.held_until is not None or earlier.subject != call.subject:
                continue
            if earlier.is_delivered:
                # The new one goes to everyone, and is repeated, in its place.
                if not (earlier.is_stale or call.stored.doubtful):
                    self._end(earlier)
            elif earlier.age_s < JOINING_S and self._has_failed(earlier):
                log.warning("%s is waiting already", _named(earlier))
                earlier.stored.confirmed |= call.stored.confirmed
                earlier.stored.doubtful &= call.stored.doubtful
                earlier.next_alarm_at = -math.inf
                self._save(earlier)
                call.is_answered = True
                self._end(call)
                return earlier
        return call

    def _release(self, call: Call) -> None:
        call.sent_at = min(call.sent_at, time.monotonic())
        if not (call.is_stale or call.is_delivered):
            self._on_send(call)
        self._changed.notify_all()

    def _try(self, call: Call, recipient: Recipient, attempts: Attempts) -> None:
        repeat = call.repeat(self._wanted)
        message, name = call.message(repeat), recipient.name

        def record(future: Future[None]) -> None:
            with self._changed:
                attempts.is_running = False
                if (error := future.exception()) is None:
                    attempts.trouble = None
                    assert message.call is not None
                    is_outdated = message.call.doubtful and not call.stored.doubtful
                    is_owed_again = is_outdated and recipient.is_contact
                    call.stored.delivered[name] = -1 if is_owed_again else repeat
                    self._save(call)
                else:
                    attempts.failed(error, recipient, call.age_s)
                    if time.monotonic() >= attempts.next_log_at:
                        attempts.next_log_at = time.monotonic() + LOG_EVERY_S
                        text = "\a%s: urgent %s not delivered (%s); retrying"
                        log.error(text, name, message.intent, error)
                self._changed.notify_all()

        sending = in_background(lambda: recipient.send(message))
        attempts.is_running = True
        sending.add_done_callback(record)

    def _tell(self, call: Call, has_failed: bool) -> None:
        now, device = time.monotonic(), call.stored.device
        if call.is_told or now < call.silent_until:
            return
        if call.is_delivered:
            call.is_told = True
            text = prompts.TESTED if call.stored.test else prompts.CALLED
        elif has_failed and now >= call.next_alarm_at and not call.is_stale:
            call.next_alarm_at, text = now + ALARM_EVERY_S, prompts.UNDELIVERED
            self._voice.beep()
        else:
            return
        log.warning("%s", text)
        self._voice.say(text, device)

    def _unanswered(self) -> list[Call]:
        recent = [call for call in self._finished if call.age_s < REMEMBERED_S]
        return [c for c in (*recent, *self._open) if not c.is_answered and c.held_until is None]

    def _answer(self, calls: list[Call], event: str, title: str, how: str) -> None:
        lines = [f"At {wording.moment(time.time())}, {_named(call)} was {how}." for call in calls]
        tried = {name for call in calls for name in (*call.attempts, *call.stored.delivered)}
        is_escalated = any(one.is_second_contact and one.name in tried for one in self._recipients)
        text = "\n".join(lines) or f"At {wording.moment(time.time())}, the last call was {how}."
        self._notices.post(Notice(event, title, text), is_escalated)
        for call in calls:
            call.is_answered = True
            self._end(call)

    def _save(self, call: Call) -> Future[None] | None:
        is_kept = call in self._open and not self._is_closed
        return self._store.save(call.stored) if self._store and is_kept else None

    def _end(self, call: Call) -> None:
        if call in self._open:
            self._open.remove(call)
            if not call.is_answered:
                self._finished.append(call)
            if self._store:
                self._store.remove(call.stored.id)
            self._changed.notify_all()


def _named(call: Call) -> str:
    return f"the call for help from {call.stored.room} ({wording.moment(call.stored.time)})"
