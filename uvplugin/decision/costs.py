"""Sets what each kind of error costs, and how the false-accept budget is shared out.

These are policy, and are set by hand.
"""

from typing import Literal

from uvplugin.grammar.form import Form
from uvplugin.grammar.intents import Risk

# What a question would be about. A wake phrase asks none, but has a budget of its own too.
PromptKind = Literal["ordinary", "urgent", "spotted", "call", "spotted call", "wake"]

# What acting costs, against 1 for a miss, when no command was said.
FALSE_ACCEPT_COSTS: dict[Risk, float] = {"low": 0.5, "normal": 1.0, "high": 9.0}
# Doing the opposite of what was asked is worse, as someone is there and wanted otherwise.
WRONG_COMMAND_FACTOR = 3.0
# The probability of some command from which a question is worth its annoyance.
ASK_FROM, ASK_KEYWORD_FROM = 0.2, 0.05
SURE = 0.96  # the confidence that an answer was "yes" to a high risk, or "no" to a call for help

# Low and normal each get the other's share too, if other talk comes near none of its commands.
RISK_SHARES: dict[Risk, float] = {"low": 0.45, "normal": 0.5, "high": 0.05}
# How many are allowed for each false accept.
PROMPT_SHARES: dict[PromptKind, float] = {
    "ordinary": 10,
    "urgent": 5,
    "spotted": 5,
    "call": 1,  # a question about a call sends it unless someone says no
    "spotted call": 1,
    "wake": 0.5,  # its windows overlap, so talk gets two chances to pass
}
# Below this a call or a brief urgent command asks, which loses nothing: silence counts as yes.
UNASKED_LOG_ODDS = 2.0
LONE_CALL_LOG_ODDS = 6.0  # one word may be the first of a sentence, so in any doubt it awaits more
# The bank's hour cannot show what happens once in ten. These are from ten hours of Common Voice.
LEAST_FOR_CALLS: dict[tuple[PromptKind, Form], float] = {
    ("call", "terse"): 3.0,
    ("call", "brief"): 1.0,
    ("call", "long"): 0.0,
    ("spotted call", "terse"): 4.5,
    ("spotted call", "brief"): 4.0,
    ("spotted call", "long"): 3.0,
}
