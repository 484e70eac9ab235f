"""Calls for help have thresholds of their own."""

import numpy as np
import pytest

from uvplugin.decision.policy import budget_allows
from uvplugin.decision.thresholds import CommandClass, FalseAlarm, Thresholds


def test_a_question_about_a_call_needs_more_than_one_about_another_urgent_command():
    def needed(prompt):
        command_class = CommandClass("low", prompt, "long")
        alarms = [FalseAlarm(command_class, log_odds, 5) for log_odds in np.linspace(-4, 2, 20)]
        return Thresholds.within(0.1, alarms).needed[prompt, "long"]

    assert needed("spotted call") > needed("spotted") + 1


@pytest.mark.parametrize(
    ("prompt", "form", "allowed"),
    [
        ("call", "long", ["reject", "ask", "accept", "accept"]),
        ("call", "brief", ["reject", "ask", "ask", "accept"]),
        ("call", "terse", ["reject", "reject", "ask", "accept"]),
        ("spotted call", "long", ["reject", "reject", "ask", "ask"]),
    ],
)
def test_calls_have_thresholds_even_if_nothing_in_the_bank_comes_near(prompt, form, allowed):
    command_class = CommandClass("low", prompt, form)
    assert [
        budget_allows(Thresholds(), command_class, log_odds) for log_odds in (-2, 1.5, 4, 7)
    ] == allowed
