"""Words a question about a command, and reads an utterance as the reply."""

import re
from enum import Enum, auto

from uvplugin.acoustic.scores import CLOSES, UNBROKEN
from uvplugin.decision.costs import SURE
from uvplugin.decision.recognition import Recognition
from uvplugin.decision.risk import stakes
from uvplugin.dialogue.prompts import URGENT_QUESTION
from uvplugin.engine import Engine
from uvplugin.grammar.answers import UNCLEAR_NO, answers
from uvplugin.grammar.command import Command, SpokenWord, written
from uvplugin.grammar.intents import NO, YES

MAX_CHOICE_WORDS = 3
YES_PHONES = 3


class Reply(Enum):
    FIRST = auto()  # yes, or the first choice
    SECOND = auto()
    NO = auto()
    ECHO = auto()  # the question itself
    OTHER = auto()


class Question:
    def __init__(self, recognition: Recognition, engine: Engine) -> None:
        self.recognition = recognition.without_scores()
        self.is_urgent = passes_on_silence(recognition)
        self.is_call = recognition.is_call
        self.choices = None if self.is_urgent else _choices(recognition)
        self.offered = [
            command.meaning for command in recognition.commands[: 2 if self.choices else 1]
        ]
        # A microphone that opens late hears only the end of the question.
        if self.choices:
            self.text = _as_question(" or ".join(self.choices))
            more = {Reply.ECHO.name: [self.text, f"or {self.choices[1]}"]}
            for reply, choice in zip((Reply.FIRST, Reply.SECOND), self.choices, strict=True):
                more[reply.name] = [choice, f"the {choice}", f"{choice} please"]
        else:
            self.text = _wording(recognition.command, self.is_urgent)
            words = self.text.split()
            more = {Reply.ECHO.name: [" ".join(words[n:]) for n in range(max(len(words) - 1, 1))]}
        self._engine = Engine(answers(engine.intent_set, more), engine.bundle)

    def reply(self, heard: Recognition) -> tuple[Reply, Recognition]:
        """What it amounts to, and its recognition as an answer."""
        answer = self._engine.recognize(*heard.evidence[:2])
        said = heard.command.meaning if not heard.is_rejected else None
        reply = self._meaning(answer) if answer.result.accepted else Reply.OTHER
        if reply is Reply.ECHO and said not in (None, *self.offered):  # a correction, perhaps
            is_same = heard.command.text == answer.result.text
            is_same |= heard.is_call and holds(self.text, heard)
            return (Reply.ECHO if is_same else Reply.OTHER), answer
        if reply is Reply.ECHO:
            return reply, answer
        if self.is_repeated_by(heard):
            return Reply.FIRST, heard
        if heard.is_urgent and (heard.is_call or said not in self.offered):
            return Reply.OTHER, heard
        if reply is Reply.OTHER and said in self.offered and not self.choices:
            return Reply.ECHO, heard
        if reply is Reply.OTHER and self.is_call and (yes := self._opening_yes(heard)):
            return Reply.FIRST, yes
        return reply, answer

    def is_repeated_by(self, heard: Recognition) -> bool:
        """Saying an urgent command again confirms it."""
        return self.is_urgent and heard.is_urgent and heard.command.meaning in self.offered

    def offers(self, recognition: Recognition) -> bool:
        """Whether this is an accepted ordinary command that the question's own echo could be."""
        is_ordinary = recognition.result.accepted and not recognition.is_urgent
        return is_ordinary and recognition.command.meaning in self.offered

    def _opening_yes(self, heard: Recognition) -> Recognition | None:
        """Whatever follows it, a yes confirms a call: that would be sent in any case."""
        scores, segment = heard.evidence[:2]
        if len(spikes := scores.phones.spikes()) <= YES_PHONES or segment.cut_start:
            return None
        head = scores.between(0, int(spikes[YES_PHONES]) - 1).granting(CLOSES, UNBROKEN)
        answer = self._engine.recognize(head, segment)
        return answer if answer.result.intent == YES else None

    def _meaning(self, answer: Recognition) -> Reply:
        name, is_sure = answer.command.intent.name, answer.result.confidence >= SURE
        if name == NO:
            if self.is_call and answer.result.text in UNCLEAR_NO:
                return Reply.OTHER
            return Reply.NO if is_sure or not self.is_urgent else Reply.OTHER
        if name == YES:
            is_high = stakes(self.recognition.command).risk == "high"
            return Reply.FIRST if not self.choices and (is_sure or not is_high) else Reply.OTHER
        return Reply[name]


def passes_on_silence(recognition: Recognition) -> bool:
    """A call for help does, and another urgent command unless it is dangerous."""
    if not recognition.is_urgent:
        return False
    risk, confirm = stakes(recognition.command)
    return recognition.is_call or not (confirm or risk == "high")


def holds(text: str, heard: Recognition) -> bool:
    """Whether a part of this text could have passed for what was heard."""
    return set(heard.command.text.split()) <= set(re.findall("[a-z']+", text.lower()))


def _said(command: Command) -> list[SpokenWord]:
    return [word for word in command.words if not word.is_skipped]


def _wording(command: Command, is_urgent: bool) -> str:
    if command.intent.question or is_urgent:
        return command.intent.question or URGENT_QUESTION
    text = written(_said(command))  # for a recording, perhaps a name like UnlockDoor
    return _as_question(re.sub("(?<=[a-z])[A-Z]", lambda capital: f" {capital[0].lower()}", text))


def _as_question(text: str) -> str:
    return f"{text[0].upper()}{text[1:].rstrip('?.!')}?"


def _choices(recognition: Recognition) -> tuple[str, str] | None:
    """The few typed words in which the first two candidates differ, if there are such."""
    if recognition.result.reason != "ambiguous" or len(recognition.commands) < 2:
        return None
    first, second = map(_said, recognition.commands[:2])
    for end in (0, -1):
        while first and second and first[end].text == second[end].text:
            del first[end], second[end]
    for words in (first, second):
        if not 0 < len(words) <= MAX_CHOICE_WORDS or any(word.recording for word in words):
            return None
    return written(first), written(second)
