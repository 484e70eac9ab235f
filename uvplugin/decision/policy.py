"""Decides whether to accept, ask or reject. Nothing else does.

Whoever learns a new fact about a segment, such as its room or the user's answer, has it decided
again from the same evidence.
"""

import math
from typing import Any

from uvplugin.confidence.posterior import Evidence, Posterior, ScoredHypothesis
from uvplugin.decision import costs
from uvplugin.decision.recognition import Check, Recognition, Ruling, Situation
from uvplugin.decision.risk import stakes
from uvplugin.decision.thresholds import CommandClass, Thresholds
from uvplugin.grammar.intents import Risk
from uvplugin.result import Decision, Reason


def decide(evidence: Evidence, situation: Situation) -> Recognition:
    """From the odds, the risk and the budget; then the wake state, any answer, and the area."""
    posterior, is_urgent = evidence.posterior, False
    ruling: Ruling = "reject", "not_a_command", "no_match"
    if posterior:
        ruling = _by_odds(posterior, situation.thresholds, evidence.is_spotted)
        is_urgent = ruling[0] != "reject" and bool(posterior.commands[0].intent.urgent)

    if evidence.is_cut and not is_urgent:
        ruling = "reject", "not_a_command", "cut"
    elif evidence.is_incomplete and not is_urgent and ruling[0] != "accept":
        ruling = "reject", "incomplete", "unfinished"
    elif ruling[0] == "reject" and not evidence.has_phones:
        ruling, posterior = ("reject", "no_speech", "silence"), None
    if posterior is None or ruling[0] == "reject":
        return Recognition.of(ruling, posterior, None, evidence, situation)

    command = posterior.commands[0]
    start, end = (max(step, 0) for step in posterior.best.span)
    if start > situation.awake_to and not is_urgent:
        ruling = "reject", "not_a_command", "asleep"
    elif (start + end) // 2 < situation.used_to:
        ruling = "reject", "not_a_command", "repeat"
    elif situation.answer == "choice" and stakes(command).confirm:
        ruling = "ask", "needs_confirmation", "confirm"
    elif situation.answer or command.intent.is_wake:
        ruling = "accept", None, "passed"
    elif situation.has_two_commands:
        ruling = "ask", "ambiguous", "two_commands"
    elif evidence.is_spotted:  # it is never ignored, and never acted on unasked
        ruling = "ask", "needs_confirmation", "spotted"
    elif situation.may_be_echo:
        ruling = "ask", "needs_confirmation", "repeat"

    here = None
    if situation.is_placed and ruling[0] != "reject":
        here = command.placed(situation.area)
        if not (here or command.intent.call):  # no call is refused for want of an area
            ruling = "reject", "incomplete", "area"
    return Recognition.of(ruling, posterior, here, evidence, situation)


def revised(recognition: Recognition, **facts: Any) -> Recognition:
    """Decided again, with these fields of its ``Situation`` changed."""
    return decide(recognition.evidence, recognition.situation._replace(**facts))


def placed(recognition: Recognition, area: str | None) -> Recognition:
    """As said in ``area``. A command that needs an area is incomplete without one."""
    return revised(recognition, is_placed=True, area=area)


def answered(
    recognition: Recognition, confidence: float = 0.0, choice: int | None = None
) -> Recognition:
    """After a yes, or a choice of the candidate of that rank, heard with this confidence."""
    assert recognition.evidence.posterior is not None
    chosen = recognition.evidence.posterior.chosen(choice or 0, confidence)
    situation = recognition.situation._replace(answer="yes" if choice is None else "choice")
    return decide(recognition.evidence._replace(posterior=chosen), situation)


def bayes_decision(
    right: float, no_command: float, risk: Risk, is_keyword: bool, allowed: Decision = "accept"
) -> Decision:
    """The least expected cost that is ``allowed``. The rest of the odds are another command's."""
    errors = no_command + costs.WRONG_COMMAND_FACTOR * (1 - right - no_command)
    if allowed == "accept" and costs.FALSE_ACCEPT_COSTS[risk] * errors < right:
        return "accept"
    is_worth_asking = 1 - no_command >= (costs.ASK_KEYWORD_FROM if is_keyword else costs.ASK_FROM)
    return "ask" if allowed != "reject" and is_worth_asking else "reject"


def budget_allows(thresholds: Thresholds, command_class: CommandClass, log_odds: float) -> Decision:
    """The most that may come of a command with these log odds against other speech."""
    to_ask, to_act = thresholds.of(command_class)
    return "accept" if log_odds >= to_act else "ask" if log_odds >= to_ask else "reject"


def _by_odds(posterior: Posterior, thresholds: Thresholds, is_spotted: bool) -> Ruling:
    best, commands, _, right, no_command, _ = posterior
    (risk, confirm), other_command = stakes(best.command), 1 - right - no_command
    command_class = CommandClass.of(best.command, risk, is_spotted)
    allowed = budget_allows(thresholds, command_class, best.against_talk)
    odds = right, no_command, risk, best.command.intent.is_keyword
    decision, unbudgeted = bayes_decision(*odds, allowed), bayes_decision(*odds)
    # "Unlock the door?" also settles whether it was "and lock the door".
    may_be_opener = not best.command.has_opener and any(c.has_opener for c in commands[1:2])
    if decision == "accept" or (decision == "ask" and confirm and may_be_opener):
        return ("ask", "needs_confirmation", "confirm") if confirm else ("accept", None, "passed")
    is_ambiguous = decision == "ask" and costs.WRONG_COMMAND_FACTOR * other_command > no_command
    reason: Reason = "ambiguous" if is_ambiguous else "needs_confirmation"
    check: Check = "rival" if is_ambiguous or other_command > no_command else _main_doubt(best)
    if unbudgeted == "accept" and confirm and decision == "ask":  # it would ask in any case
        check = "confirm"
    elif unbudgeted != decision:
        check = "budget"
    return decision, "not_a_command" if decision == "reject" else reason, check


def _main_doubt(best: ScoredHypothesis) -> Check:
    """The larger part of the doubt that any command was said."""
    if best.details is None:
        return "takes"
    if best.details.decoy_lead + best.log_odds > -math.log(2):
        return "opposite"
    return "near_miss" if best.beyond_talk > math.log(2) else "other_speech"
