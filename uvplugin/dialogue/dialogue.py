"""Turns what one device hears into commands to carry out, asking first where that is needed.

Once a call for help is heard, only a clear "no", as the whole answer, stops it.
"""

import logging
import math
from typing import NamedTuple

from uvplugin.decision.policy import answered, placed, revised
from uvplugin.decision.recognition import Recognition
from uvplugin.decision.selection import most_important
from uvplugin.dialogue.host_speech import HostSpeech, speaking_s
from uvplugin.dialogue.live_stream import TimedRecognition, Utterances
from uvplugin.dialogue.prompts import NOT_CALLED
from uvplugin.dialogue.question import Question, Reply, holds, passes_on_silence
from uvplugin.dialogue.refusals import refusal_reason
from uvplugin.recognizer import Recognizer

SAID_AGAIN_S = 30.0  # a doubtful urgent command this soon after another needs no question
# A call that begins this soon after the last is more of the same call, for a minute at most.
SAME_CALL_GAP_S, SAME_CALL_S = 5.0, 60.0
AFTER_NO_S = 1.2  # "No ... I can't reach it" is one answer
BEYOND_A_CRY_PHONES = 12  # fewer may be a groan or a word of distress, and are not other talk

log = logging.getLogger(__name__)


class Act(NamedTuple):
    recognition: Recognition
    is_confirmed: bool = False  # a person said yes, or said it again
    is_doubtful: bool = False  # it was heard with doubt, and nobody confirmed it
    is_repeat: bool = False  # of the call that was sent last


class Ask(NamedTuple):
    text: str
    call: Recognition | None = None  # the call for help that it is about


class Refuse(NamedTuple):
    text: str


class Cancel(NamedTuple):
    """The call that was asked about is not to be sent."""

    text: str


Action = Act | Ask | Refuse | Cancel


class _Sent(NamedTuple):
    meaning: str = ""
    first: float = -math.inf
    last: float = -math.inf


class Dialogue:
    """For one thread at a time. Times are on the clock of its ``LiveStream``."""

    def __init__(
        self, recognizer: Recognizer, speech: HostSpeech, wait_s: float, is_stream: bool = False
    ) -> None:
        """In a stream, only time shows what belongs together. A host's recording is whole."""
        self._recognizer = recognizer
        self._speech = speech
        self._wait_s = wait_s
        self._is_stream = is_stream
        self.question: Question | None = None
        self._asked = -math.inf
        self._no_stands_at: float | None = None
        self._dropped: Question | None = None  # its prompt may yet be played, and heard
        self._doubted: tuple[str, float] = ("", -math.inf)
        self._sent = _Sent()

    def respond(self, utterances: Utterances, area: str | None, now: float) -> list[Action]:
        """All that was said between two chances to respond. ``expire`` up to its start first."""
        if (question := self.question) is None:
            return self._commands(utterances, area, now)
        replies = [(heard, *self._reply(question, heard)) for heard in utterances]
        if not (utterances := [heard for heard, reply, _ in replies if reply is not Reply.ECHO]):
            return []
        answers: dict[Reply, Recognition] = {
            reply: answer for _, reply, answer in replies if reply is not Reply.ECHO
        }
        if question.is_call:
            return self._about_call(question, utterances, answers, area, now)
        if not any(heard.recognition.is_call for heard in utterances):
            if len(answers) == 1 and Reply.OTHER not in answers:
                return self._answered(question, *answers.popitem(), area, now)
            if question.is_urgent and Reply.FIRST in answers:
                return self._answered(question, Reply.FIRST, answers[Reply.FIRST], area, now)
            if question.is_urgent and Reply.NO not in answers and all(map(_is_cry, utterances)):
                return []
        self.drop("something else was said", now)
        self._dropped = question
        actions = self._commands(utterances, area, now)
        return actions or ([Refuse(NOT_CALLED)] if question.is_urgent else [])

    @property
    def deadline(self) -> float:
        if self.question is None:
            return math.inf
        return self._no_stands_at or self._deadline(self.question)

    def expire(self, heard_to: float) -> list[Action]:
        """All speech that began before ``heard_to`` has been heard."""
        if (question := self.question) is None or heard_to < self.deadline:
            return []
        if self._no_stands_at is not None:
            return self._cancel(question)
        if question.is_urgent and not question.is_call:
            self.question, self._doubted = None, ("", -math.inf)
            log.warning("no answer to %r, which counts as yes", question.text)
            return [Act(answered(question.recognition), is_doubtful=True)]
        return self.drop("there was no answer", self._asked)

    def drop(self, why: str, spoken_at: float) -> list[Action]:
        """Ends the question without an answer. A call for help then goes through.

        ``spoken_at`` is when the user was last heard.
        """
        if (question := self.question) is None:
            return []
        self.question = self._no_stands_at = None
        name = question.recognition.command.intent.name
        if question.is_call:
            log.warning("sending %s as unconfirmed: %s", name, why)
            return [self._send(Act(answered(question.recognition), is_doubtful=True), spoken_at)]
        log.warning("dropped %s: %s", name, why)
        return []

    def _commands(self, utterances: Utterances, area: str | None, now: float) -> list[Action]:
        """A call comes first, and a command beside it is carried out as well."""
        calls = [heard for heard in utterances if heard.recognition.is_call]
        others = [heard for heard in utterances if not heard.recognition.is_call]
        actions = self._call(calls, area, now) if calls else []
        if not others:
            return actions
        recognition, dropped = call_or_most_important(others), self._dropped
        if dropped and dropped.offers(recognition) and others[0].start < self._deadline(dropped):
            recognition = revised(recognition, may_be_echo=True)
        if self.question and not recognition.is_rejected:
            actions = self.drop("another command was given", now)
        return actions + self._act_or_ask(recognition, area, now)

    def _call(self, calls: Utterances, area: str | None, now: float) -> list[Action]:
        recognition, sent = placed(call_or_most_important(calls), area), self._sent
        if (
            self._is_stream
            and sent.meaning == recognition.command.meaning
            and calls[0].start < sent.last + SAME_CALL_GAP_S
            and now < sent.first + SAME_CALL_S
        ):
            self._sent = sent._replace(last=now)
            return [Act(answered(recognition), is_confirmed=True, is_repeat=True)]
        if recognition.result.accepted or len(calls) > 1:
            return [self._send(Act(answered(recognition), is_confirmed=len(calls) > 1), now)]
        return [self._ask(recognition, now)]

    def _send(self, act: Act, now: float) -> Act:
        self._sent = _Sent(act.recognition.command.meaning, now, now)
        return act

    def _about_call(
        self,
        question: Question,
        utterances: Utterances,
        answers: dict[Reply, Recognition],
        area: str | None,
        now: float,
    ) -> list[Action]:
        is_alone = len(utterances) == 1 and self._no_stands_at is None
        if is_alone and Reply.NO in answers:
            self._no_stands_at = utterances[0].end + AFTER_NO_S
            return [] if self._is_stream else self._cancel(question)
        others = [heard for heard in utterances if not question.is_repeated_by(heard.recognition)]
        if Reply.FIRST in answers:
            self.question = self._no_stands_at = None
            recognition = answered(question.recognition, answers[Reply.FIRST].result.confidence)
            actions: list[Action] = [self._send(Act(recognition, is_confirmed=True), now)]
            others = [heard for heard in others if heard.recognition.result.accepted]
        elif is_alone and _is_cry(utterances[0]):  # a yes or a no may yet follow
            return []
        else:
            actions = self.drop("the answer was no clear yes or no", now)
        return actions + self._commands(others, area, now)

    def _cancel(self, question: Question) -> list[Action]:
        log.warning("dropped %s: the answer was no", question.recognition.command.intent.name)
        self.question = self._no_stands_at = None
        return [Cancel(NOT_CALLED)]

    def _reply(self, question: Question, heard: TimedRecognition) -> tuple[Reply, Recognition]:
        reply, answer = question.reply(heard.recognition)
        texts = self._speech.texts(heard.start, heard.end) - {question.text}
        if heard.start < self._prompt_end(question):
            texts.add(question.text)
        is_answer = reply not in (Reply.OTHER, Reply.ECHO)
        return Reply.ECHO if is_answer and any(holds(t, answer) for t in texts) else reply, answer

    def _answered(
        self, question: Question, reply: Reply, answer: Recognition, area: str | None, now: float
    ) -> list[Action]:
        self._doubted = ("", -math.inf)
        if reply is Reply.NO:
            return self.drop("the answer was no", now)
        self.question = None
        choice = int(reply is Reply.SECOND) if question.choices else None
        recognition = answered(question.recognition, answer.result.confidence, choice)
        return self._act_or_ask(recognition, area, now, is_confirmed=True)

    def _act_or_ask(
        self, recognition: Recognition, area: str | None, now: float, is_confirmed: bool = False
    ) -> list[Action]:
        if recognition.is_rejected:
            return []
        if why := refusal_reason(recognition := placed(recognition, area), area):
            log.warning("refused %s: %s", recognition.command.intent.name, why)
            return [Refuse(why)]
        if recognition.result.accepted:
            return [Act(recognition, is_confirmed)]
        if passes_on_silence(recognition):
            (meaning, doubted), said = self._doubted, recognition.command.meaning
            if meaning == said and now < doubted + SAID_AGAIN_S:
                self._doubted = ("", -math.inf)
                return [Act(answered(recognition), is_confirmed=True)]
            self._doubted = said, now
        return [self._ask(recognition, now)]

    def _ask(self, recognition: Recognition, now: float) -> Ask:
        self._dropped = None
        self.question, self._asked = Question(recognition, self._recognizer.engine), now
        return Ask(self.question.text, answered(recognition) if recognition.is_call else None)

    def _prompt_end(self, question: Question) -> float:
        """As the host reports it, or else by its length. A call does not wait for long speech."""
        length_s = speaking_s(question.text)
        reported = self._speech.first_end_after(self._asked, length_s + self._wait_s)
        latest = self._asked + length_s + self._wait_s if question.is_call else math.inf
        return min(reported or self._asked + length_s, latest)

    def _deadline(self, question: Question) -> float:
        return self._prompt_end(question) + self._wait_s


def call_or_most_important(utterances: Utterances) -> Recognition:
    """A call for help, even a doubtful one, comes before anything else."""
    recognitions = [heard.recognition for heard in utterances]
    calls = [recognition for recognition in recognitions if recognition.is_call]
    return most_important(calls or recognitions)


def _is_cry(heard: TimedRecognition) -> bool:
    recognition = heard.recognition
    return recognition.is_rejected and len(recognition.phone_steps) < BEYOND_A_CRY_PHONES
