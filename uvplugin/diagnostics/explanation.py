"""Puts a decision into plain words, and lays out its words and phones in time."""

from typing import NamedTuple

import numpy as np

from uvplugin.acoustic.features import STEP_S, Vector
from uvplugin.acoustic.phones import PHONES
from uvplugin.confidence.ncm import TriphoneStatistics
from uvplugin.decision.recognition import Check, Recognition
from uvplugin.grammar.command import describe_command
from uvplugin.result import Candidate

WEAK_SCORE = -3.0
LEAST_RIVAL = 0.01
OUTCOMES = {"accept": "Accepted", "ask": "It would ask first", "reject": "Rejected"}
CHECKS: dict[Check, str] = {
    "passed": "It passed every check.",
    "silence": "No speech was heard.",
    "no_match": 'No command that is switched on comes near it, or only one after a "don\'t".',
    "other_speech": "It sounds more like other speech or noise than like this command.",
    "near_miss": "It is close, but a word may be missing, added or changed.",
    "opposite": 'Its opposite, a "don\'t", a mere mention or a number out of range fits as well.',
    "takes": "It is not close enough to the recorded takes.",
    "rival": "Another command fits almost as well.",
    "budget": "Talk comes near such commands, so the false-accept budget needs it to be clearer.",
    "confirm": "It was heard well, and this command always asks first.",
    "spotted": "A call for help was heard inside other speech, which always asks first.",
    "cut": "It was part of talk that went on without a pause.",
    "unfinished": "It is only the beginning of a command.",
    "area": "This sentence needs to know the area, or needs another one.",
    "asleep": "No wake phrase came before it.",
    "repeat": "The same sound had been dealt with already.",
    "two_commands": "The clip holds two different commands.",
}


class Stretch(NamedTuple):
    text: str
    start_s: float
    end_s: float
    score: float | None = None  # 0 is usual for a phone that was said; lower is worse


class Explanation(NamedTuple):
    lines: list[str]
    words: list[Stretch]
    phones: list[Stretch]
    heard: list[Stretch]  # the phones that the network hears with no command in mind


def explain(recognition: Recognition, statistics: TriphoneStatistics) -> Explanation:
    result, (words, phones) = recognition.result, _aligned(recognition, statistics)
    lines = [f"{OUTCOMES[result.decision]}. {CHECKS[recognition.check]}"]
    if result.candidates:
        best, *rivals = result.candidates
        lines.append(f"{'Heard' if result.accepted else 'Closest'}: {_worded(best)}.")
        if rivals := [rival for rival in rivals if rival.confidence >= LEAST_RIVAL]:
            lines.append(f"Rivals: {'; '.join(map(_worded, rivals))}.")
    weakest = min(phones, key=lambda phone: phone.score or 0, default=None)
    if weakest and (weakest.score or 0) < WEAK_SCORE:
        word = next(word for word in words if word.start_s <= weakest.start_s < word.end_s)
        lines.append(f'Least clear: the {weakest.text} in "{word.text}".')
    return Explanation(lines, words, phones, _heard(recognition))


def _worded(candidate: Candidate) -> str:
    command = describe_command(candidate.intent, candidate.slots)
    return f'"{candidate.text}" ({command}), {candidate.confidence:.0%} sure'


def _aligned(
    recognition: Recognition, statistics: TriphoneStatistics
) -> tuple[list[Stretch], list[Stretch]]:
    if not (hypothesis := recognition.hypothesis):
        return [], []
    if not hypothesis.details:
        return [Stretch(hypothesis.command.text, *_seconds(np.array(hypothesis.span)))], []
    measures, first_step, _ = hypothesis.details
    steps = first_step + measures.steps
    scores = statistics.standardised(measures.phones, measures.phone_scores)[:, 0].round(2)
    phones = [
        Stretch(PHONES[phone], *_seconds(span), score)
        for phone, span, score in zip(measures.phones, steps, scores.tolist(), strict=True)
    ]
    ends = np.cumsum(measures.lengths)
    words = [
        Stretch(word.text, phones[end - len(word.phones)].start_s, phones[end - 1].end_s)
        for word, end in zip(hypothesis.command.typed_words, ends, strict=True)
    ]
    return words, phones


def _heard(recognition: Recognition) -> list[Stretch]:
    scores = recognition.evidence.scores
    phones = scores.phones.ctc[scores.phones.spikes()].argmax(axis=1)
    pairs = zip(phones, recognition.phone_steps, strict=True)
    return [Stretch(PHONES[phone], *_seconds(step + np.arange(2))) for phone, step in pairs]


def _seconds(steps: Vector) -> tuple[float, float]:
    start_s, end_s = (np.maximum(steps, 0) * STEP_S).round(2).tolist()
    return start_s, end_s
