"""Gives the typed commands of an N-best list their odds against there being no command."""

import numpy as np

from uvplugin.confidence.features import measure
from uvplugin.confidence.posterior import Details, Hypotheses, ScoredHypothesis, joint_log_odds
from uvplugin.confidence.verifier import Verifier
from uvplugin.decode.grammar import DecodeResult

SILENCE_LOG_ODDS = 8.0  # that nothing else was said, when no phone is heard beside the recordings


def score_typed(decoded: DecodeResult, verifier: Verifier) -> Hypotheses:
    """The best is verified, and its rivals share what it leaves for another command."""
    if not decoded.hypotheses:
        return []
    (best, *rivals), (phones, _, first_step) = decoded.hypotheses, decoded.scores
    leads = np.array([rival.score - best.score for rival in rivals])
    rival_lead, details = np.logaddexp.reduce(leads), None
    if best.command.typed_words:
        measures = measure(phones, decoded.hypotheses)
        evidence = measures.evidence(verifier.statistics)
        other_speech, no_command, other_command = verifier.log_odds(
            evidence,
            measures.word_evidence(verifier.statistics),
            (decoded.decoy_lead, rival_lead),
            decoded.call_limit.of(len(measures.phones)) if best.command.intent.call else np.inf,
        )
        start, end = measures.span
        details = Details(measures, first_step, decoded.decoy_lead)
        reported = {"ncm": evidence["ncm"], **measures.ranks._asdict()}
    else:
        gap = float(phones.garbage_score) - best.path.score
        other_speech = no_command = joint_log_odds(SILENCE_LOG_ODDS - gap, -decoded.decoy_lead)
        other_command, start, end, reported = -rival_lead, len(phones.ctc), 0, {}
    beyond_talk = other_speech - no_command
    if not rivals:  # with no rival to name, doubt about which command is doubt about any
        no_command = joint_log_odds(no_command, other_command)
    span, log_odds = (first_step + start, first_step + end), no_command - decoded.log_chances
    return [ScoredHypothesis(best.command, log_odds, span, reported, beyond_talk, details)] + [
        ScoredHypothesis(rival.command, log_odds - other_command + lead - rival_lead, span, None)
        for rival, lead in zip(rivals, leads, strict=True)
    ]
