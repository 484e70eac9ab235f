"""The Bayes decision needs more confidence for a higher risk."""

from uvplugin.decision.policy import bayes_decision
from uvplugin.grammar.intents import RISKS


def test_risk_sets_how_sure_it_must_be():
    def decisions(right):
        return [bayes_decision(right, 1 - right, risk, False) for risk in RISKS]

    assert decisions(0.99) == ["accept", "accept", "accept"]
    assert decisions(0.8) == ["accept", "accept", "ask"]
    assert decisions(0.4) == ["accept", "ask", "ask"]
    assert decisions(0.1) == ["reject", "reject", "reject"]
    assert bayes_decision(0.1, 0.9, "low", True) == "ask"
