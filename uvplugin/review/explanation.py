"""A verdict in plain words, and its words and phones in time."""

from typing import NamedTuple

import numpy as np

from uvplugin.acoustic.network import STEP_S
from uvplugin.acoustic.phones import PHONES
from uvplugin.grammar.command import describe_command
from uvplugin.result import Candidate
from uvplugin.verdict import Check, Verdict
from uvplugin.verify.ncm import TriphoneStatistics, Vector

WEAK_SCORE = -3.0
LEAST_RIVAL = 0.01
OUTCOMES = {"accept": "Accepted", "ask": "It would ask first", "reject": "Rejected"}
CHECKS: dict[Check, str] = {
    "passed": "It passed every check.",
    "silence": "No speech was heard.",
    "no_match": 'No command that is switched on comes near it, or only one after a "don\'t".',
    "other_speech": "The verifier: it sounds more like other speech or noise than this command.",
    "near_miss": "The verifier: it is close, but a word may be missing, added or changed.",
    "opposite": 'The decoys: its opposite, a "don\'t" or a number out of range fits as well.',
    "takes": "The comparison with the recorded takes: it is not close enough to them.",
    "rival": "The rivals: another command fits almost as well.",
    "budget": "The false-accept budget: talk comes near such commands, so it must be clearer.",
    "confirm": "Confirmation: it was heard well, and this command always asks first.",
    "spotted": "A call for help was heard inside other speech, which always asks first.",
    "cut": "The endpointing: it was part of talk that went on without a pause.",
    "unfinished": "The endpointing: it is only the beginning of a command.",
    "area": "The context: this sentence needs to know the area, or needs another one.",
    "asleep": "The wake phrase: none came before it.",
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


def explain(verdict: Verdict, statistics: TriphoneStatistics) -> Explanation:
    result, (words, phones) = verdict.result, _aligned(verdict, statistics)
    lines = [f"{OUTCOMES[result.decision]}. {CHECKS[verdict.check]}"]
    if result.candidates:
        best, *rivals = result.candidates
        lines.append(f"{'Heard' if result.accepted else 'Closest'}: {_worded(best)}.")
        if rivals := [rival for rival in rivals if rival.confidence >= LEAST_RIVAL]:
            lines.append(f"Rivals: {'; '.join(map(_worded, rivals))}.")
    weakest = min(phones, key=lambda phone: phone.score or 0, default=None)
    if weakest and (weakest.score or 0) < WEAK_SCORE:
        word = next(word for word in words if word.start_s <= weakest.start_s < word.end_s)
        lines.append(f'Least clear: the {weakest.text} in "{word.text}".')
    return Explanation(lines, words, phones, _heard(verdict))


def _worded(candidate: Candidate) -> str:
    command = describe_command(candidate.intent, candidate.slots)
    return f'"{candidate.text}" ({command}), {candidate.confidence:.0%} sure'


def _aligned(
    verdict: Verdict, statistics: TriphoneStatistics
) -> tuple[list[Stretch], list[Stretch]]:
    if not (belief := verdict.belief):
        return [], []
    if not belief.grounds:
        return [Stretch(belief.command.text, *_seconds(np.array(belief.span)))], []
    measures, first_step, _ = belief.grounds
    steps = first_step + measures.steps
    scores = statistics.standardised(measures.phones, measures.phone_scores)[:, 0].round(2)
    phones = [
        Stretch(PHONES[phone], *_seconds(span), score)
        for phone, span, score in zip(measures.phones, steps, scores.tolist(), strict=True)
    ]
    ends = np.cumsum(measures.lengths)
    words = [
        Stretch(word.text, phones[end - len(word.phones)].start_s, phones[end - 1].end_s)
        for word, end in zip(belief.command.typed_words, ends, strict=True)
    ]
    return words, phones


def _heard(verdict: Verdict) -> list[Stretch]:
    if not verdict.evidence:
        return []
    sound = verdict.evidence[0]
    return [
        Stretch(
            PHONES[sound.phones.ctc[step - sound.first_step].argmax()],
            *_seconds(step + np.arange(2)),
        )
        for step in verdict.phone_steps
    ]


def _seconds(steps: Vector) -> tuple[float, float]:
    start_s, end_s = (np.maximum(steps, 0) * STEP_S).round(2).tolist()
    return start_s, end_s
