"""For hosts that pass only text from their speech stage to their intent stage.

The speech stage gets a transcript, and with it the intent stage claims what was heard, once. The
transcript is a command's words only if the command may be run as it is; otherwise it is a token.
"""

import logging
import math
import secrets
import threading
import time
import weakref
from collections import deque
from collections.abc import Callable
from dataclasses import dataclass
from typing import NamedTuple

from uvplugin.audio.convert import Audio
from uvplugin.hosts.calls.call import Call
from uvplugin.hosts.conversation import HELD_S, Conversation, Event, Place, hold
from uvplugin.hosts.message import ORDINARY_LIFE_S, Message
from uvplugin.hosts.service import Service
from uvplugin.live.dialogue import Ask, Dialogue, Refuse, foremost_heard
from uvplugin.live.ear import Ear, Heard
from uvplugin.result import Decision
from uvplugin.verdict import Verdict

TOKEN = "uvplugin"
MAX_TICKETS = 200
FORGET_S = 60.0
SAME_UTTERANCE_S = 1.0  # between the ends of its speech, as two microphones report them
ANSWERING_S = 4.0  # how long a deadline waits for audio that is still coming in
REWIND_S = 1.5  # the most that a host's recording holds from before its start
TICK_S = 0.1
CANNOT_ASK = "That needs your confirmation, which I can't ask for here."
CALL_AGAIN = "If that was urgent, say it again."

log = logging.getLogger(__name__)


class Turn:
    """One recording of a host's."""

    def __init__(self, ear: Ear, hold: Callable[[Verdict], Call] | None) -> None:
        """With ``hold``, a call for help is on disk from the moment that it is heard."""
        self.ear = ear
        self.opened = time.monotonic()
        self.heard: list[Heard] = []
        self.call: Call | None = None
        self.is_other_speech = False
        self._hold = hold
        self._is_finished = False

    @property
    def has_call(self) -> bool:
        return any(heard.verdict.is_call for heard in self.heard)

    def accept(self, audio: Audio) -> None:
        self._add(self.ear.accept(audio))

    def finish(self, last: Audio | None = None) -> Decision:
        """With any audio that was held back. Only the first call hears anything."""
        if not self._is_finished:
            self._is_finished = True
            self._add(self.ear.finish(last))
        return foremost_heard(self.heard).result.decision if self.heard else "reject"

    def _add(self, heard: list[Heard]) -> None:
        self.heard += heard
        if heard and self._hold and self.has_call and not self.call:
            self.call = self._hold(foremost_heard(self.heard))


@dataclass(eq=False)
class Ticket:
    text: str
    heard: list[Heard]
    verdict: Verdict
    time: float  # when its last audio came
    call: Call | None
    is_late: bool = False


class _Said(NamedTuple):
    verdict: Verdict
    end: float
    judged: float


class Desk:
    """Threads may share one."""

    def __init__(self, service: Service, host: str, hides_urgent: bool) -> None:
        """``hides_urgent`` if the host could run a command's words without telling us."""
        self._service = service
        self._host = host
        self._hides_urgent = hides_urgent
        self._lock = threading.RLock()
        self._turns: weakref.WeakSet[Turn] = weakref.WeakSet()
        self._tickets: deque[Ticket] = deque(maxlen=MAX_TICKETS)
        self._said: deque[_Said] = deque(maxlen=32)
        self._calls = service.dispatch.calls
        self._conversations: dict[str | None, tuple[Conversation, float]] = {}  # and last use

    @property
    def is_asking(self) -> bool:
        with self._lock:
            return any(one.dialogue.question for one, _ in self._conversations.values())

    def is_awaiting(self, device: str, moment: float) -> bool:
        """Whether an answer that begins then would be in time."""
        with self._lock:
            if device not in self._conversations:
                return False
            return moment < self._conversations[device][0].dialogue.deadline < math.inf

    def open(self, sample_rate: int, awake_s: float = math.inf, is_spare: bool = False) -> Turn:
        """By default, the host has heard a wake word of its own.

        ``is_spare`` for a second hearing of the same recording, which may never be used.
        """
        service, earliest = self._service, time.monotonic() - REWIND_S
        ear = Ear(
            service.recognizer, service.speech, sample_rate, earliest, is_clip=True, awake_s=awake_s
        )
        turn = Turn(ear, None if is_spare else self._hold)
        with self._lock:
            self._turns.add(turn)
        return turn

    def abandon(self, turn: Turn, last: Audio | None = None) -> None:
        """The host has broken off. A call for help in what it sent still goes through."""
        if self._service.recognizer.engine.has_calls:
            turn.finish(last)
        if turn.call:
            self._calls.send(turn.call)

    def transcript(self, turn: Turn) -> tuple[str, float]:
        """With its confidence. Empty if there is nothing for the intent stage to do."""
        turn.finish()
        if turn.has_call and not turn.call:
            turn.call = self._hold(foremost_heard(turn.heard))
        now = time.monotonic()
        # Audio that came faster than it was spoken is taken to have just been said.
        heard = [
            Heard(one.verdict, *(min(moment, now) for moment in one[1:])) for one in turn.heard
        ]
        with self._lock:
            self._turns.discard(turn)
            if not heard:
                return "", 0.0
            is_repeat = self._is_repeat(turn, heard, now)
            if is_repeat:
                if turn.call:
                    self._calls.discard(turn.call)
                    turn.call = None
                heard = [
                    h._replace(verdict=h.verdict.withheld("reject", "not_a_command", "repeat"))
                    for h in heard
                ]
            verdict = foremost_heard(heard)
            if verdict.result.decision == "reject" and not self.is_asking:
                turn.is_other_speech = not is_repeat and not turn.ear.has_passed_over
                return "", 0.0
            text = verdict.result.text if self._may_show(verdict) else TOKEN + secrets.token_hex(12)
            ticket = Ticket(text, heard, verdict, min(now, turn.ear.now), turn.call)
            if now > ticket.time + ORDINARY_LIFE_S and not verdict.is_urgent:
                self._service.health.set_passing("overload", "audio was dropped for being too old")
                return "", 0.0
            self._tickets.append(ticket)
        return text, verdict.result.confidence if verdict.result.accepted else 1.0

    def claim(self, text: str) -> Ticket | None:
        """None if the text is no transcript of ours, or has been claimed."""
        with self._lock:
            self._expire_tickets()
            ticket = next((t for t in reversed(self._tickets) if t.text == text.strip()), None)
            if ticket:
                self._tickets.remove(ticket)
            return ticket

    def resolve(
        self, ticket: Ticket, place: Place, silent_s: float = 0.0, can_hold_call: bool = True
    ) -> list[Event]:
        """``place.device`` is None if it is unknown, or cannot carry a question.

        ``can_hold_call`` is false if only this run of the host's can deliver a call for help.
        """
        if ticket.is_late:
            if not ticket.call:
                log.error(
                    "%s: dropped an utterance that reached the intent stage too late", self._host
                )
            return []
        with self._lock:
            now, device = time.monotonic(), place.device
            known = self._conversations.get(device)
            conversation = known[0] if known else self._service.conversation(place)
            conversation.place, dialogue = place, conversation.dialogue
            self._conversations[device] = conversation, now
            conversation.expire(ticket.heard[0].start)
            heard = [self._doubting_echo(one, dialogue) for one in ticket.heard]
            events = conversation.hear(heard, now, ticket.call, self._host, silent_s)
            if not ((question := dialogue.question) and events and isinstance(events[-1], Ask)):
                return events
            if device is None:
                why = "the host named no device that could carry the question"
            elif question.is_call and not can_hold_call:
                why = "nothing could deliver it after the question"
            else:
                return events
            refusal = Refuse(CALL_AGAIN if question.is_urgent else CANNOT_ASK)
            return events[:-1] + (conversation.drop(why, now, silent_s) or [refusal])

    def drop(self, device: str | None, why: str) -> None:
        with self._lock:
            if device in self._conversations:
                self._conversations[device][0].drop(why, time.monotonic())

    def run(self) -> None:
        """Keeps time until the service stops, and then lets no call for help go with it."""
        while not self._service.stopping.wait(TICK_S):
            self._service.tick()
            self._tick(time.monotonic())
        self._tick(time.monotonic() + 10 * FORGET_S)

    def _tick(self, now: float) -> None:
        with self._lock:
            self._expire_tickets(now)
            is_hearing = len(self._turns) or any(not ticket.is_late for ticket in self._tickets)
            for device, (conversation, used) in list(self._conversations.items()):
                for event in conversation.expire(now - ANSWERING_S * bool(is_hearing)):
                    self._check_carried(event)
                if now > used + FORGET_S and not conversation.dialogue.question:
                    del self._conversations[device]

    def _hold(self, verdict: Verdict) -> Call:
        return hold(self._service.dispatch, verdict, self._service.place, HELD_S)

    def _check_carried(self, event: Event) -> None:
        """An urgent command that no run of the host's will carry needs a recipient."""
        if isinstance(event, Message) and not self._service.dispatch.recipients:
            problem = f"{event.intent} was not delivered; set up hosts.{self._host}"
            self._service.health.set_passing("urgent", problem)

    def _expire_tickets(self, now: float | None = None) -> None:
        now = now or time.monotonic()
        for ticket in self._tickets:
            if ticket.is_late or now < ticket.time + ORDINARY_LIFE_S:
                continue
            verdict, ticket.is_late, ticket.heard = ticket.verdict, True, []
            ticket.verdict = verdict._replace(evidence=None)
            # Given the words, a host may have run them without asking our intent stage.
            is_unseen = ticket.text.startswith(TOKEN) or self._service.dispatch.recipients
            if ticket.call:
                call = self._calls.send(ticket.call, 0.0 if is_unseen else math.inf)
                if not is_unseen:
                    self._calls.settle(call, self._host)
            elif verdict.is_urgent and verdict.result.accepted and is_unseen:
                message = Message(verdict.result, verdict.commands[0], time.monotonic())
                self._service.dispatch.deliver(message, self._service.place.room)
                self._check_carried(message)
            elif ticket.text.startswith(TOKEN) and verdict.result.decision != "reject":
                name = verdict.commands[0].intent.name
                log.error("%s: dropped %s: it never reached our intent stage", self._host, name)
        while self._tickets and now > self._tickets[0].time + FORGET_S:
            self._tickets.popleft()

    def _may_show(self, verdict: Verdict) -> bool:
        """Whether no harm is done if the host acts on the words by itself."""
        if not verdict.result.accepted or self.is_asking:
            return False
        if verdict.is_urgent:
            return not self._hides_urgent
        return not verdict.commands[0].has_shared_name

    def _is_repeat(self, turn: Turn, heard: list[Heard], now: float) -> bool:
        """Whether another microphone, open at the same time, has reported this utterance."""
        if (verdict := foremost_heard(heard)).result.decision == "reject":
            return False
        end = next(one.end for one in heard if one.verdict.evidence is verdict.evidence)
        for other, other_end, judged in self._said:
            if (
                turn.opened < judged
                and abs(end - other_end) < SAME_UTTERANCE_S
                and other.commands[0].meaning == verdict.commands[0].meaning
                and (other.result.accepted or not (verdict.is_urgent and verdict.result.accepted))
            ):
                log.info("%s was heard twice, and counts once", verdict.commands[0].intent.name)
                return True
        self._said.append(_Said(verdict._replace(evidence=None), end, now))
        return False

    def _doubting_echo(self, heard: Heard, own: Dialogue) -> Heard:
        """One device may hear the question that another is asking."""
        verdict = heard.verdict
        for conversation, _ in self._conversations.values():
            question = conversation.dialogue.question if conversation.dialogue is not own else None
            if question and question.offers(verdict):
                return heard._replace(
                    verdict=verdict.withheld("ask", "needs_confirmation", "repeat")
                )
        return heard
