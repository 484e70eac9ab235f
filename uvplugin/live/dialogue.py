"""Turns what one device hears into commands to carry out, asking first where that is needed."""

import logging
import math
from collections.abc import Sequence
from typing import NamedTuple

from uvplugin.live.ear import Heard
from uvplugin.live.host_speech import HostSpeech, speaking_s
from uvplugin.live.objections import objection
from uvplugin.live.question import Question, Reply
from uvplugin.recognizer import Recognizer
from uvplugin.verdict import Verdict, foremost
from uvplugin.verify.risk import stakes

CALLED_AGAIN_S = 30.0  # a second doubtful call for help this soon after the first is a call
BEYOND_A_CRY_PHONES = 12  # fewer may be a groan or a word of distress, and are not other talk
NOT_CALLED = "Nobody has been called."

log = logging.getLogger(__name__)


class Act(NamedTuple):
    verdict: Verdict


class Ask(NamedTuple):
    text: str


class Refuse(NamedTuple):
    text: str


Outcome = Act | Ask | Refuse | None


class Dialogue:
    """For one thread at a time. Times are on the clock of the ear that it listens to."""

    def __init__(self, recognizer: Recognizer, speech: HostSpeech, wait_s: float) -> None:
        self._recognizer = recognizer
        self._speech = speech
        self._wait_s = wait_s
        self.question: Question | None = None
        self._asked = -math.inf
        self._dropped: Question | None = None  # its prompt may yet be played, and heard
        self._called: tuple[str, float] = ("", -math.inf)

    def hear(self, utterances: Sequence[Heard], area: str | None, now: float) -> Outcome:
        """All that was said between two chances to respond. ``expire`` up to its start first."""
        if (question := self.question) is None:
            return self._command(utterances, area, now)
        replies = [(heard, *self._reply(question, heard)) for heard in utterances]
        if not (utterances := [heard for heard, reply, _ in replies if reply is not Reply.ECHO]):
            return None
        answers: dict[Reply, Verdict] = {
            reply: answer for _, reply, answer in replies if reply is not Reply.ECHO
        }
        if question.is_urgent:
            return self._about_urgent(question, utterances, answers, area, now)
        if len(answers) == 1 and Reply.OTHER not in answers:
            return self._answered(question, *answers.popitem(), area, now)
        self.drop("something else was said")
        self._dropped = question
        return self._command(utterances, area, now)

    @property
    def deadline(self) -> float:
        return self._deadline(self.question) if self.question else math.inf

    def expire(self, heard_to: float) -> Act | None:
        """All speech that began before ``heard_to`` has been heard."""
        if (question := self.question) is None or heard_to < self._deadline(question):
            return None
        if question.is_urgent:
            self.question, self._called = None, ("", -math.inf)
            log.warning("no answer to %r, which counts as yes", question.text)
            return Act(question.verdict.chosen(0))
        self.drop("there was no answer")
        return None

    def drop(self, why: str) -> None:
        if question := self.question:
            log.warning("dropped %s: %s", question.verdict.commands[0].intent.name, why)
            self.question = None

    def _command(self, utterances: Sequence[Heard], area: str | None, now: float) -> Outcome:
        verdict, dropped = foremost_heard(utterances), self._dropped
        if dropped and dropped.offers(verdict) and utterances[0].start < self._deadline(dropped):
            verdict = verdict.withheld("ask", "needs_confirmation", "confirm")
        return self._respond(verdict, area, now)

    def _about_urgent(
        self,
        question: Question,
        utterances: Sequence[Heard],
        answers: dict[Reply, Verdict],
        area: str | None,
        now: float,
    ) -> Outcome:
        """Distress is rarely one clean word, so a short sound does not end the question."""
        for reply in (Reply.FIRST, Reply.NO):
            if reply in answers:
                return self._answered(question, reply, answers[reply], area, now)
        if (verdict := foremost_heard(utterances)).result.accepted:
            self.drop("another command was given")  # "cancel the call for help", perhaps
            return self._respond(verdict, area, now)
        if verdict.result.decision == "reject" and any(map(_is_talk, utterances)):
            self.drop("other talk went on")
            return Refuse(NOT_CALLED)
        return None

    def _reply(self, question: Question, heard: Heard) -> tuple[Reply, Verdict]:
        reply, answer = question.reply(heard.verdict)
        is_early = heard.start < self._prompt_end(question)
        if reply is not Reply.OTHER and is_early and question.holds(answer):
            return Reply.ECHO, answer
        return reply, answer

    def _answered(
        self, question: Question, reply: Reply, answer: Verdict, area: str | None, now: float
    ) -> Outcome:
        self._called = ("", -math.inf)
        if reply is Reply.NO:
            self.drop("the answer was no")
            return None
        self.question = None
        verdict = question.verdict.chosen(int(reply is Reply.SECOND), answer.result.confidence)
        if question.choices and stakes(verdict.commands[0]).confirm:
            verdict = verdict.withheld("ask", "needs_confirmation", "confirm")
        return self._respond(verdict, area, now)

    def _respond(self, verdict: Verdict, area: str | None, now: float) -> Outcome:
        if verdict.result.decision == "reject":
            return None
        if why := objection(verdict := verdict.placed(area), area):
            log.warning("refused %s: %s", verdict.commands[0].intent.name, why)
            return Refuse(why)
        if verdict.result.accepted:
            return Act(verdict)
        first = verdict.commands[0]
        if verdict.is_urgent:
            meaning, called = self._called
            if meaning == first.meaning and now < called + CALLED_AGAIN_S:
                self._called = ("", -math.inf)
                return Act(verdict.chosen(0))
            self._called = first.meaning, now
        self._dropped = None
        self.question, self._asked = Question(verdict, self._recognizer.engine), now
        return Ask(self.question.text)

    def _prompt_end(self, question: Question) -> float:
        """As the host reports it, or else by its length."""
        length_s = speaking_s(question.text)
        reported = self._speech.first_end_after(self._asked, length_s + self._wait_s)
        return reported or self._asked + length_s

    def _deadline(self, question: Question) -> float:
        return self._prompt_end(question) + self._wait_s


def foremost_heard(utterances: Sequence[Heard]) -> Verdict:
    return foremost(
        [heard.verdict for heard in utterances], utterances[-1].verdict.result.decided_s
    )


def _is_talk(heard: Heard) -> bool:
    return len(heard.verdict.phone_steps) >= BEYOND_A_CRY_PHONES
