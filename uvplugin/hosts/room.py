"""One microphone of our own, and the dialogue with whoever is at it."""

import dataclasses
import math
from collections.abc import Callable, Iterable
from concurrent.futures import Future

from uvplugin.audio import Samples
from uvplugin.hosts.service import Service
from uvplugin.live.dialogue import Act, Ask, Outcome, Refuse
from uvplugin.live.ear import Ear, Heard


class Room:
    def __init__(
        self, service: Service, show: Callable[[str], None], is_read: bool, name: str | None
    ) -> None:
        """``is_read`` if someone sees what is shown, so that it can stand for a spoken question."""
        self._service = service
        self._show = show
        self._is_read = is_read
        self._name = name
        self._ear = Ear(service.recognizer, service.speech)
        self._dialogue = service.dialogue()
        self._said: Future[bool] | None = None

    def spare_s(self) -> float:
        """How long the next audio may be kept waiting."""
        return self._ear.spare_s

    def listen(self, blocks: Iterable[Samples | None]) -> None:
        """Until they end or the service stops. What would follow counts as silence."""
        ear = self._ear
        for block in blocks:
            may_hold = self._dialogue.question is None  # silence is an answer, and must be on time
            self._hear(ear.interrupt() if block is None else ear.accept(block, may_hold))
            self._wait_to(ear.settled)
            self._service.tick()
            if self._service.stopping.is_set():
                break  # in mid-sentence, perhaps, so the rest is not judged
        else:
            self._hear(ear.finish())
        self._wait_to(math.inf)

    def _hear(self, utterances: list[Heard]) -> None:
        for heard in utterances:
            self._wait_to(heard.start)
            self._check_asked()
            outcome = self._dialogue.hear([heard], self._service.config.area, heard.decided)
            self._carry_out(outcome, heard.decided)

    def _wait_to(self, moment: float) -> None:
        if moment >= self._dialogue.deadline or (self._said and self._said.done()):
            self._check_asked()
            self._carry_out(self._dialogue.expire(moment), self._ear.now)

    def _check_asked(self) -> None:
        said, self._said = self._said, None
        if said and not self._is_read and not said.result():
            self._dialogue.drop("no host could carry the question")

    def _carry_out(self, outcome: Outcome, moment: float) -> None:
        match outcome:
            case Act(verdict):
                result = dataclasses.replace(verdict.result, file=self._name)
                self._service.deliver(verdict._replace(result=result), moment)
            case Ask(text):
                self._show(text)
                self._said = self._service.say(text)
            case Refuse(text):
                self._service.say(text)
