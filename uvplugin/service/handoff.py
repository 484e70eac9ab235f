"""Carries a result through hosts that pass only text from their speech to their intent stage.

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
from uvplugin.decision.recognition import Recognition
from uvplugin.delivery.calls.call import Call
from uvplugin.dialogue.dialogue import Ask, Dialogue, Refuse, call_or_most_important
from uvplugin.dialogue.live_stream import LiveStream, TimedRecognition
from uvplugin.hosts.message import ORDINARY_LIFE_S, Message
from uvplugin.result import Decision
from uvplugin.service.conversation import CALL_HELD_S, Conversation, Event, Origin, hold
from uvplugin.service.service import Service

TOKEN = "uvplugin"
MAX_PENDING = 200
FORGET_S = 60.0
SAME_UTTERANCE_S = 1.0  # between the ends of its speech, as two microphones report them
ANSWERING_S = 4.0  # how long a deadline waits for audio that is still coming in
REWIND_S = 1.5  # the most that a host's recording holds from before its start
TICK_S = 0.1
CANNOT_ASK = "That needs your confirmation, which I can't ask for here."
CALL_AGAIN = "If that was urgent, say it again."

log = logging.getLogger(__name__)


class SttRequest:
    """One recording of a host's."""

    def __init__(self, live: LiveStream, hold: Callable[[Recognition], Call] | None) -> None:
        """With ``hold``, a call for help is on disk from the moment that it is heard."""
        self.live = live
        self.opened = time.monotonic()
        self.heard: list[TimedRecognition] = []
        self.call: Call | None = None
        self.is_other_speech = False
        self._hold = hold
        self._is_finished = False

    @property
    def has_call(self) -> bool:
        return any(heard.recognition.is_call for heard in self.heard)

    def accept(self, audio: Audio) -> None:
        self._add(self.live.accept(audio))

    def finish(self, last: Audio | None = None) -> Decision:
        """With any audio that was held back. Only the first call hears anything."""
        if not self._is_finished:
            self._is_finished = True
            self._add(self.live.finish(last))
        return call_or_most_important(self.heard).result.decision if self.heard else "reject"

    def _add(self, heard: list[TimedRecognition]) -> None:
        self.heard += heard
        if heard and self._hold and self.has_call and not self.call:
            self.call = self._hold(call_or_most_important(self.heard))


@dataclass(eq=False)
class PendingTranscript:
    text: str
    heard: list[TimedRecognition]
    recognition: Recognition
    time: float  # when its last audio came
    call: Call | None
    is_late: bool = False


class _Said(NamedTuple):
    recognition: Recognition
    end: float
    decided: float


class TranscriptHandoff:
    """Threads may share one."""

    def __init__(self, service: Service, host: str, hides_urgent: bool) -> None:
        """``hides_urgent`` if the host could run a command's words without telling us."""
        self._service = service
        self._host = host
        self._hides_urgent = hides_urgent
        self._lock = threading.RLock()
        self._requests: weakref.WeakSet[SttRequest] = weakref.WeakSet()
        self._pending: deque[PendingTranscript] = deque(maxlen=MAX_PENDING)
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

    def open(
        self, sample_rate: int, awake_s: float = math.inf, is_spare: bool = False
    ) -> SttRequest:
        """By default, the host has heard a wake word of its own.

        ``is_spare`` for a second hearing of the same recording, which may never be used.
        """
        service, earliest = self._service, time.monotonic() - REWIND_S
        live = LiveStream(
            service.recognizer, service.speech, sample_rate, earliest, is_clip=True, awake_s=awake_s
        )
        request = SttRequest(live, None if is_spare else self._hold)
        with self._lock:
            self._requests.add(request)
        return request

    def abandon(self, request: SttRequest, last: Audio | None = None) -> None:
        """The host has broken off. A call for help in what it sent still goes through."""
        if self._service.recognizer.engine.has_calls:
            request.finish(last)
        if request.call:
            self._calls.send(request.call)

    def transcript(self, request: SttRequest) -> tuple[str, float]:
        """With its confidence. Empty if there is nothing for the intent stage to do."""
        request.finish()
        if request.has_call and not request.call:
            request.call = self._hold(call_or_most_important(request.heard))
        now = time.monotonic()
        # Audio that came faster than it was spoken is taken to have just been said.
        heard = [one.no_later_than(now) for one in request.heard]
        with self._lock:
            self._requests.discard(request)
            if not heard:
                return "", 0.0
            is_repeat = self._is_repeat(request, heard, now)
            if is_repeat:
                if request.call:
                    self._calls.discard(request.call)
                    request.call = None
                heard = [one.revised(used_to=math.inf) for one in heard]
            best = call_or_most_important(heard)
            if best.is_rejected and not self.is_asking:
                request.is_other_speech = not is_repeat and not request.live.has_passed_over
                return "", 0.0
            text = best.result.text if self._may_show(best) else TOKEN + secrets.token_hex(12)
            pending = PendingTranscript(text, heard, best, min(now, request.live.now), request.call)
            if now > pending.time + ORDINARY_LIFE_S and not best.is_urgent:
                self._service.health.set_passing("overload", "audio was dropped for being too old")
                return "", 0.0
            self._pending.append(pending)
        return text, best.result.confidence if best.result.accepted else 1.0

    def claim(self, text: str) -> PendingTranscript | None:
        """None if the text is no transcript of ours, or has been claimed."""
        with self._lock:
            self._expire_pending()
            pending = next((t for t in reversed(self._pending) if t.text == text.strip()), None)
            if pending:
                self._pending.remove(pending)
            return pending

    def resolve(
        self,
        pending: PendingTranscript,
        origin: Origin,
        silent_s: float = 0.0,
        can_hold_call: bool = True,
    ) -> list[Event]:
        """``origin.device`` is None if it is unknown, or cannot carry a question.

        ``can_hold_call`` is false if only this run of the host's can deliver a call for help.
        """
        if pending.is_late:
            if not pending.call:
                log.error("%s: dropped what reached the intent stage too late", self._host)
            return []
        with self._lock:
            now, device = time.monotonic(), origin.device
            known = self._conversations.get(device)
            conversation = known[0] if known else self._service.conversation(origin)
            conversation.origin, dialogue = origin, conversation.dialogue
            self._conversations[device] = conversation, now
            conversation.expire(pending.heard[0].start)
            heard = [self._doubting_echo(one, dialogue) for one in pending.heard]
            events = conversation.respond(heard, now, pending.call, self._host, silent_s)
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
            self._expire_pending(now)
            is_hearing = len(self._requests) or any(not one.is_late for one in self._pending)
            for device, (conversation, used) in list(self._conversations.items()):
                for event in conversation.expire(now - ANSWERING_S * bool(is_hearing)):
                    self._check_carried(event)
                if now > used + FORGET_S and not conversation.dialogue.question:
                    del self._conversations[device]

    def _hold(self, recognition: Recognition) -> Call:
        return hold(self._service.dispatch, recognition, self._service.origin, CALL_HELD_S)

    def _check_carried(self, event: Event) -> None:
        """An urgent command that no run of the host's will carry needs a recipient."""
        if isinstance(event, Message) and not self._service.dispatch.recipients:
            problem = f"{event.intent} was not delivered; set up hosts.{self._host}"
            self._service.health.set_passing("urgent", problem)

    def _expire_pending(self, now: float | None = None) -> None:
        now = now or time.monotonic()
        for pending in self._pending:
            if pending.is_late or now < pending.time + ORDINARY_LIFE_S:
                continue
            recognition, pending.is_late, pending.heard = pending.recognition, True, []
            pending.recognition = recognition.without_scores()
            # Given the words, a host may have run them without asking our intent stage.
            is_unseen = pending.text.startswith(TOKEN) or self._service.dispatch.recipients
            if pending.call:
                call = self._calls.send(pending.call, 0.0 if is_unseen else math.inf)
                if not is_unseen:
                    self._calls.settle(call, self._host)
            elif recognition.is_urgent and recognition.result.accepted and is_unseen:
                message = Message(recognition.result, recognition.command, time.monotonic())
                self._service.dispatch.deliver(message, self._service.origin.room)
                self._check_carried(message)
            elif pending.text.startswith(TOKEN) and not recognition.is_rejected:
                name = recognition.command.intent.name
                log.error("%s: dropped %s: it never reached our intent stage", self._host, name)
        while self._pending and now > self._pending[0].time + FORGET_S:
            self._pending.popleft()

    def _may_show(self, recognition: Recognition) -> bool:
        """Whether no harm is done if the host acts on the words by itself."""
        if not recognition.result.accepted or self.is_asking:
            return False
        if recognition.is_urgent:
            return not self._hides_urgent
        return not recognition.command.has_shared_name

    def _is_repeat(self, request: SttRequest, heard: list[TimedRecognition], now: float) -> bool:
        """Whether another microphone, open at the same time, has reported this utterance."""
        if (best := call_or_most_important(heard)).is_rejected:
            return False
        end = next(one.end for one in heard if one.recognition.hypothesis is best.hypothesis)
        for other, other_end, decided in self._said:
            if (
                request.opened < decided
                and abs(end - other_end) < SAME_UTTERANCE_S
                and other.command.meaning == best.command.meaning
                and (other.result.accepted or not (best.is_urgent and best.result.accepted))
            ):
                log.info("%s was heard twice, and counts once", best.command.intent.name)
                return True
        self._said.append(_Said(best.without_scores(), end, now))
        return False

    def _doubting_echo(self, heard: TimedRecognition, own: Dialogue) -> TimedRecognition:
        """One device may hear the question that another is asking."""
        recognition = heard.recognition
        for conversation, _ in self._conversations.values():
            question = conversation.dialogue.question if conversation.dialogue is not own else None
            if question and question.offers(recognition):
                return heard.revised(may_be_echo=True)
        return heard
