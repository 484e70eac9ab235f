"""The thresholds are calibrated on the odds that the engine's own scorer gives."""

import math

import numpy as np
import pytest

from tests.helpers import recognition_of, spoken, write_intents
from uvplugin import Recognizer, Settings
from uvplugin.acoustic.scores import AcousticScores
from uvplugin.confidence.scorer import FOREGROUND_LOG_ODDS
from uvplugin.decision import calibration
from uvplugin.decision.bank import Bank
from uvplugin.decision.calibration import FOREGROUND_SHARE
from uvplugin.model_bundle import ModelBundle
from uvplugin.streaming.wake import WakeDetector
from uvplugin.vad.segmenter import WHOLE, Segment

WORD = "and"
TO_ACT = "normal", "brief"  # the threshold to ask is at its floor, where no bias moves it
FOREGROUND_SHIFT = math.log(1 + FOREGROUND_SHARE * math.expm1(FOREGROUND_LOG_ODDS))


def recognizer_of(folder, **keys):
    intents = {"Do": {**keys, "data": [{"sentences": [WORD]}]}}
    return Recognizer(write_intents(folder, intents=intents))


@pytest.fixture(scope="module")
def recognizer(tmp_path_factory):
    return recognizer_of(tmp_path_factory.mktemp("calibration"))


def scored_on_the_bank(engine, segment=WHOLE):
    """The log odds of the bank's closest clips, as if each had been heard."""
    bank = Bank.load(engine.bundle.folder)
    closest = calibration._closest(engine.decoder.grammar, bank, len(bank.per_hour))
    decoded = (engine.decoder.decode(AcousticScores(bank.clip(index))) for index, _ in closest)
    posteriors = (engine.scorer.evidence(one, segment).posterior for one in decoded)
    return np.array([posterior.best.against_talk for posterior in posteriors if posterior])


def unspotted_alarms(engine):
    return np.array([a.log_odds for a in engine.false_alarms if not a.command_class.is_spotted])


def biased(recognizer, bias):
    engine, key = recognizer.engine, recognition_of(recognizer, WORD).commands[0].key
    return engine.with_scorer(engine.scorer._replace(biases={key: bias}))


def test_a_false_alarm_has_the_scorers_odds_and_the_foreground_shift(recognizer):
    scored = scored_on_the_bank(recognizer.engine)
    assert len(scored) > 10 and FOREGROUND_SHIFT > 0.1
    assert unspotted_alarms(recognizer.engine) == pytest.approx(scored + FOREGROUND_SHIFT, abs=1e-4)


def test_an_urgent_command_gets_no_foreground_shift(tmp_path):
    engine = recognizer_of(tmp_path, urgent=True).engine
    scored = scored_on_the_bank(engine, Segment(is_foreground=True))
    assert len(scored) > 10
    assert unspotted_alarms(engine) == pytest.approx(scored, abs=1e-4)


@pytest.mark.parametrize("bias", [0.5, 2])
def test_a_positive_bias_raises_the_threshold_by_as_much(recognizer, bias):
    before = recognizer.engine.thresholds.needed[TO_ACT]
    assert biased(recognizer, bias).thresholds.needed[TO_ACT] == pytest.approx(before + bias)
    assert recognizer.engine.thresholds.needed[TO_ACT] == before


def test_a_negative_bias_lowers_no_threshold(recognizer):
    assert biased(recognizer, -2).thresholds == recognizer.engine.thresholds


def test_a_correction_raises_the_thresholds_until_it_is_undone(tmp_path):
    recognizer = recognizer_of(tmp_path)
    before = recognizer.engine.thresholds.needed
    correction = recognizer.correct(spoken("on"), "Do")
    [bias], after = recognizer.engine.scorer.biases.values(), recognizer.engine.thresholds.needed
    assert bias > 0 and after[TO_ACT] == pytest.approx(before[TO_ACT] + bias)
    recognizer.undo(correction.id)
    assert recognizer.engine.thresholds.needed == before


def test_a_wake_phrase_is_not_urgent_and_has_only_wake_thresholds():
    engine = WakeDetector(Settings(wake=["okay", "hey computer"]), ModelBundle(), {}).engine
    assert [bool(block.intent.urgent) for block in engine.intent_set.blocks] == [False, False]
    assert {name for name, _ in engine.thresholds.needed} == {"wake"}
