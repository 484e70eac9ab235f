"""The thresholds keep other talk within the false-accept budget."""

import math

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.helpers import recognition_of, write_intents
from uvplugin import Recognizer, Settings
from uvplugin.decision.costs import RISK_SHARES
from uvplugin.decision.policy import bayes_decision, budget_allows
from uvplugin.decision.thresholds import CommandClass, FalseAlarm, Thresholds

BRIEF = CommandClass("normal", "ordinary", "brief")


def talk(command_class, hours, per_hour, seed=0):
    """False alarms whose rate above log odds x is ``per_hour * exp(-x)``."""
    rng = np.random.default_rng(seed)
    count = round(hours * per_hour * math.exp(4))
    return [FalseAlarm(command_class, x, 1 / hours) for x in rng.exponential(1, count) - 4]


@pytest.mark.parametrize("budget", [0.01, 0.1, 2, 10])
def test_the_threshold_keeps_a_known_rate_near_the_budget_even_beyond_the_bank(budget):
    thresholds = [
        Thresholds.within(budget, talk(BRIEF, 5, 20, seed)).needed["normal", "brief"]
        for seed in range(15)
    ]
    assert 20 * math.exp(-np.median(thresholds)) == pytest.approx(budget, rel=0.7)


def test_each_risk_gets_its_share():
    alarms = [alarm for risk in RISK_SHARES for alarm in talk(BRIEF._replace(risk=risk), 100, 20)]
    needed = Thresholds.within(10, alarms).needed
    rates = {risk: 20 * math.exp(-needed[risk, "brief"]) for risk in RISK_SHARES}
    assert rates == pytest.approx(
        {risk: 10 * share for risk, share in RISK_SHARES.items()}, rel=0.4
    )


def test_a_common_word_raises_no_threshold_for_long_commands():
    thresholds = Thresholds.within(0.1, talk(BRIEF, 5, 20))
    assert [budget_allows(thresholds, BRIEF, x) for x in (0, 4, 9)] == ["reject", "ask", "accept"]
    assert budget_allows(thresholds, BRIEF._replace(form="long"), 0) == "accept"


def test_a_doubtful_one_word_call_asks_whatever_the_bank_holds():
    call = CommandClass("low", "urgent", "brief")
    assert [budget_allows(Thresholds(), call, x) for x in (-2, 1, 3)] == ["ask", "ask", "accept"]


@given(st.floats(0, 1), st.floats(0, 1), st.sampled_from(list(RISK_SHARES)), st.booleans())
def test_the_budget_only_ever_holds_back(right, share, risk, is_keyword):
    order = ["reject", "ask", "accept"]
    odds = right, (1 - right) * share, risk, is_keyword
    ranks = [order.index(bayes_decision(*odds, allowed)) for allowed in order]
    assert ranks == sorted(ranks) and all(rank <= at for at, rank in enumerate(ranks))


def test_a_tighter_budget_and_a_commoner_word_each_need_more(tmp_path):
    def threshold(word, budget):
        settings = Settings(false_accepts_per_hour=budget)
        thresholds = Recognizer(
            write_intents(tmp_path, [word]), settings=settings
        ).engine.thresholds
        return thresholds.needed.get(("normal", "brief"), -math.inf)

    assert threshold("and", 0.1) > threshold("and", 10)
    assert threshold("and", 0.1) > threshold("zoom", 0.1)


def test_the_widest_budget_lets_no_near_miss_through(tmp_path):
    path = write_intents(tmp_path, ["turn on the fan"])
    recognizer = Recognizer(path, settings=Settings(false_accepts_per_hour=100))
    said = ("turn on the fan", "turn on the oven")
    assert [recognition_of(recognizer, text).result.accepted for text in said] == [True, False]


def test_a_change_of_risk_is_not_hidden_by_the_cache(tmp_path):
    def accounts(risk):
        intents = {"Do": {"risk": risk, "data": [{"sentences": ["that"]}]}}
        return Recognizer(write_intents(tmp_path, intents=intents)).engine.thresholds.needed

    assert accounts("normal") == accounts("normal")
    assert accounts("high")["high", "brief"] > accounts("normal")["normal", "brief"]
