"""Runs the loop of `listen`: one microphone, and the dialogue with whoever is at it."""

import math
from collections.abc import Callable, Iterable
from concurrent.futures import Future

from uvplugin.audio import Samples
from uvplugin.dialogue.dialogue import Ask, Refuse
from uvplugin.dialogue.host_speech import LONGEST_S
from uvplugin.dialogue.live_stream import LiveStream, TimedRecognition
from uvplugin.service.conversation import Event
from uvplugin.service.service import Service
from uvplugin.util.background import is_done

# How long to wait to learn whether a question was spoken. A call is taken to be asked meanwhile.
ASKED_S, CALL_ASKED_S = 3.0, 0.25


class ListenLoop:
    def __init__(
        self, service: Service, show: Callable[[str], None], is_read: bool, name: str | None
    ) -> None:
        """``is_read`` if someone sees what is shown, so that it can stand for a spoken question."""
        self._service = service
        self._show = show
        self._is_read = is_read
        self._live = LiveStream(service.recognizer, service.speech)
        self._conversation = service.conversation(
            service.origin._replace(file=name), is_stream=True
        )
        self._dialogue = self._conversation.dialogue
        self._said: Future[bool] | None = None
        self.max_delay_s = self._live.max_delay_s

    def listen(self, blocks: Iterable[Samples | None]) -> None:
        """Until they end or the service stops. What would follow counts as silence."""
        live, service, room = self._live, self._service, self._conversation.origin.room
        has_ended = False
        try:
            for block in blocks:
                may_batch = self._dialogue.question is None  # silence is an answer, and is timed
                self._respond(live.interrupt() if block is None else live.accept(block, may_batch))
                self._wait_to(live.settled)
                service.microphones.note(room, block is not None and bool(block.any()))
                service.tick()
                if service.stopping.is_set():
                    break
                live.rest()
            else:
                has_ended = True
        finally:
            # If it was stopped, perhaps in mid-sentence, only a call for help counts in the rest.
            self._respond([one for one in live.finish() if has_ended or one.recognition.is_call])
            self._wait_to(math.inf)

    def _respond(self, utterances: list[TimedRecognition]) -> None:
        for heard in utterances:
            self._wait_to(heard.start)
            if not heard.recognition.is_call:
                self._check_asked()
            self._speak(self._conversation.respond([heard], heard.decided))

    def _wait_to(self, moment: float) -> None:
        if moment >= self._dialogue.deadline or (self._said and self._said.done()):
            self._check_asked()
            self._speak(self._conversation.expire(moment))

    def _check_asked(self) -> None:
        """A voice that hangs must not hold up the listening."""
        said, question = self._said, self._dialogue.question
        if said and question and not self._is_read:
            if question.is_call and not is_done(said, CALL_ASKED_S):
                return
            patience_s = LONGEST_S if self._service.source == "recording" else ASKED_S
            if not (is_done(said, patience_s) and said.result()):
                why = "no host could carry the question"
                self._speak(self._conversation.drop(why, self._live.now))
        self._said = None

    def _speak(self, events: list[Event]) -> None:
        voice = self._service.dispatch.voice
        for event in events:
            match event:
                case Ask(text):
                    self._show(text)
                    self._said = voice.say(text)
                case Refuse(text):
                    voice.say(text)
