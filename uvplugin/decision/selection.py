"""Picks the recognition that matters most, where a segment or a clip has several."""

from collections.abc import Iterable

from uvplugin.confidence.posterior import Evidence
from uvplugin.decision.policy import decide
from uvplugin.decision.recognition import Recognition, Situation


def may_hide_call(whole: Recognition) -> bool:
    """Whether a segment that is asked about is doubtful enough to be searched for a call."""
    return whole.result.decision == "ask" and whole.check != "confirm"


def clearer(whole: Recognition, spotted_call: Recognition) -> Recognition:
    """A call inside a segment prevails over anything but a surer call."""
    is_surer = whole.is_call and whole.result.confidence >= spotted_call.result.confidence
    return whole if is_surer else spotted_call


def most_important(recognitions: Iterable[Recognition]) -> Recognition:
    """Of a clip. It takes no more memory for a long one. Two different commands ask which."""
    best, decided_s = decide(Evidence(), Situation()), 0.0
    accepted: dict[str, Recognition] = {}
    for at, recognition in enumerate(recognitions):
        best = max(best, recognition, key=_importance) if at else recognition
        decided_s = recognition.result.decided_s
        if recognition.result.accepted and len(accepted) < 2:
            accepted.setdefault(recognition.command.meaning, recognition)
    rivals = [one for meaning, one in accepted.items() if meaning != best.command.meaning]
    if not rivals or best.is_urgent:
        return best
    assert best.evidence.posterior is not None
    both = best.evidence.posterior._replace(
        commands=(best.command, rivals[0].command),
        confidences=(best.result.confidence, rivals[0].result.confidence),
    )
    situation = best.situation._replace(has_two_commands=True, decided_s=decided_s)
    return decide(best.evidence._replace(posterior=both), situation)


def _importance(recognition: Recognition) -> tuple[bool, bool, bool, bool, bool, float]:
    result, is_urgent = recognition.result, recognition.is_urgent
    acts, asks = result.accepted, result.decision == "ask"
    return is_urgent and acts, acts, is_urgent, asks, recognition.is_speech, result.confidence
