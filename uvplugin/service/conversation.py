"""Joins the dialogue at one microphone to delivery, so that all hosts have one rule for calls."""

import dataclasses
import socket
import time
from typing import NamedTuple

from uvplugin.decision.policy import answered
from uvplugin.decision.recognition import Recognition
from uvplugin.delivery.calls.call import Call
from uvplugin.delivery.calls.store import StoredCall
from uvplugin.delivery.dispatch import Dispatch
from uvplugin.dialogue.dialogue import Act, Action, Ask, Cancel, Dialogue, Refuse
from uvplugin.dialogue.live_stream import Utterances
from uvplugin.dialogue.prompts import WITHDRAWN
from uvplugin.grammar.intents import WITHDRAWAL
from uvplugin.hosts.message import Message, new_id

# Beyond the wait for an answer. A call that is still held then is sent, whatever has gone wrong.
CALL_HELD_S = 20.0


class Origin(NamedTuple):
    area: str | None = None  # as sentences and Home Assistant know it
    name: str | None = None  # for people, if the area is not that
    device: str | None = None  # where the caller is spoken to, if the host has several
    file: str | None = None

    @property
    def room(self) -> str:
        return self.name or self.area or self.device or socket.gethostname()


# What is left for the host to do: run or log a command, report on a call, or speak.
Event = Message | Call | Ask | Refuse


def hold(
    dispatch: Dispatch,
    recognition: Recognition,
    origin: Origin,
    within_s: float,
    is_doubtful: bool = False,
) -> Call:
    """Puts a call that has just been heard on disk."""
    result = dataclasses.replace(answered(recognition).result, file=origin.file)
    is_doubtful |= not recognition.result.accepted
    stored = StoredCall(
        new_id(), time.time(), origin.room, result, origin.device, False, is_doubtful
    )
    return dispatch.calls.hold(stored, recognition.command, within_s)


class Conversation:
    """For one thread at a time."""

    def __init__(
        self, dispatch: Dispatch, dialogue: Dialogue, wait_s: float, origin: Origin
    ) -> None:
        self._dispatch, self.dialogue, self.origin = dispatch, dialogue, origin
        self._held_s = 2 * wait_s + CALL_HELD_S
        self._asked_about: Call | None = None
        self._just_heard: Call | None = None
        self._sent: Call | None = None

    def respond(
        self,
        utterances: Utterances,
        now: float,
        held: Call | None = None,
        handled_by: str | None = None,
        silent_s: float = 0.0,
    ) -> list[Event]:
        """``held`` is a call among them that is on disk already.

        ``handled_by`` names a host that will run an ordinary command itself. For ``silent_s``
        the caller is told nothing about a call, as that host will reply.
        """
        self._just_heard = held
        actions = self.dialogue.respond(utterances, self.origin.area, now)
        events = self._carry_out(actions, now, handled_by, silent_s)
        if self._just_heard:  # it was an answer, or more of a call that has been sent
            self._dispatch.calls.discard(self._just_heard)
            self._just_heard = None
        return events

    def expire(self, heard_to: float) -> list[Event]:
        return self._carry_out(self.dialogue.expire(heard_to), time.monotonic())

    def drop(self, why: str, now: float, silent_s: float = 0.0) -> list[Event]:
        return self._carry_out(self.dialogue.drop(why, now), now, silent_s=silent_s)

    def _carry_out(
        self, actions: list[Action], now: float, by: str | None = None, silent_s: float = 0.0
    ) -> list[Event]:
        events: list[Event] = []
        for action in actions:
            match action:
                case Act(recognition) if recognition.is_call:
                    events.append(self._send(action, silent_s))
                case Act():
                    events += self._deliver(action, now, by)
                case Ask(_, call):
                    if call:
                        self._asked_about = self._held(Act(call, is_doubtful=True))
                    events.append(action)
                case Cancel(text):
                    asked_about, self._asked_about = self._asked_about, None
                    if asked_about and self._dispatch.calls.discard(asked_about):
                        events.append(Refuse(text))
                case Refuse():
                    events.append(action)
        return events

    def _deliver(self, act: Act, heard: float, handled_by: str | None) -> list[Event]:
        late_s, recognition = max(time.monotonic() - heard, 0), act.recognition
        message = Message(
            dataclasses.replace(recognition.result, file=self.origin.file),
            recognition.command,
            time.monotonic() - late_s,
            handled_by,
            act.is_confirmed,
            time=time.time() - late_s,
        )
        self._dispatch.deliver(message, self.origin.room)
        if message.intent == WITHDRAWAL:
            self._dispatch.voice.say(WITHDRAWN, self.origin.device)
        return [message]

    def _send(self, act: Act, silent_s: float) -> Call:
        calls = self._dispatch.calls
        if act.is_repeat and self._sent and not self._sent.is_answered:
            call = self._sent
        else:
            call = self._held(act)
        self._sent = calls.send(call, silent_s)
        if act.is_confirmed:
            calls.confirm(self._sent)
        return self._sent

    def _held(self, act: Act) -> Call:
        """The call on disk that this is about, brought up to date."""
        if call := self._asked_about:
            self._asked_about = None
        elif call := self._just_heard:
            self._just_heard = None
        recognition, origin = act.recognition, self.origin
        if call is None:
            call = hold(self._dispatch, recognition, origin, self._held_s, act.is_doubtful)
        self._dispatch.calls.revise(
            call,
            recognition.command,
            self._held_s,
            result=dataclasses.replace(recognition.result, file=origin.file),
            room=origin.room,
            device=origin.device,
            confirmed=act.is_confirmed,
            doubtful=act.is_doubtful,
        )
        return call
