"""Accept, ask or reject: the least expected cost, given the posterior and the stakes."""

from uvplugin.decision.risk import Stakes
from uvplugin.grammar.intents import Risk
from uvplugin.result import Decision, Reason

# What acting costs, against 1 for a miss, when no command was said.
FALSE_ACCEPT_COSTS: dict[Risk, float] = {"low": 0.5, "normal": 1.0, "high": 9.0}
# Doing the opposite of what was asked is worse, as someone is there and wanted otherwise.
WRONG_COMMAND_FACTOR = 3.0
# The probability of some command from which a question is worth its annoyance.
ASK_FROM = 0.2
ASK_URGENT_FROM = 0.05


def is_worth_acting(right: float, no_command: float, risk: Risk) -> bool:
    """From two probabilities. The rest is that of another command."""
    return FALSE_ACCEPT_COSTS[risk] * (no_command + _wrong_command(right, no_command)) < right


def decide(
    right: float, no_command: float, stakes: Stakes, is_urgent: bool, allowed: Decision = "accept"
) -> tuple[Decision, Reason | None]:
    """``allowed`` is the most that the budget lets come of it."""
    if allowed == "accept" and is_worth_acting(right, no_command, stakes.risk):
        return ("ask", "needs_confirmation") if stakes.confirm else ("accept", None)
    if allowed == "reject" or 1 - no_command < (ASK_URGENT_FROM if is_urgent else ASK_FROM):
        return "reject", "not_a_command"
    is_ambiguous = _wrong_command(right, no_command) > no_command
    return "ask", "ambiguous" if is_ambiguous else "needs_confirmation"


def _wrong_command(right: float, no_command: float) -> float:
    return WRONG_COMMAND_FACTOR * (1 - right - no_command)
