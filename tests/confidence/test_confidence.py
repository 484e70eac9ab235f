"""The measures of a typed command, and the confidence that they give."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.helpers import ideal_scores, write_intents
from uvplugin.acoustic.scores import AcousticScores, PhoneScores
from uvplugin.confidence.features import COMMAND_CONTEXT, N_WORD_CONTEXT, measure
from uvplugin.confidence.ncm import TriphoneStatistics, soft_minimum
from uvplugin.confidence.verifier import Verifier
from uvplugin.decode.nbest import RIVAL_NATS, decode_nbest
from uvplugin.engine import Engine
from uvplugin.grammar.compiler import compile_grammar
from uvplugin.grammar.loader import load_intents
from uvplugin.model import PACKAGED
from uvplugin.model_bundle import ModelBundle


def test_each_slot_has_its_own_confidence(tmp_path):
    lists = {"state": {"values": ["on", "off"]}, "name": {"values": ["fan", "television"]}}
    engine = Engine(
        load_intents([write_intents(tmp_path, ["turn {state} the {name}"], lists=lists)]),
        ModelBundle(),
    )
    on, off = ideal_scores("turn on the fan"), ideal_scores("turn off the fan")
    both = PhoneScores(*(np.logaddexp(a, b) - np.log(2) for a, b in zip(on, off, strict=True)))
    slots = engine.recognize(AcousticScores(both)).result.slot_confidence
    assert slots["state"] < 0.7 < 0.9 < slots["name"] <= 1


def test_a_word_cut_from_running_talk_is_less_of_a_command(tmp_path):
    engine = Engine(load_intents([write_intents(tmp_path, ["stop"])]), ModelBundle())
    alone = ideal_scores("stop")
    results = [
        engine.recognize(AcousticScores(s)).result
        for s in (alone, alone._replace(edges=-alone.edges))
    ]
    assert results[0].measures["log_odds"] > results[1].measures["log_odds"] + 1


def test_the_papers_three_measures(tmp_path):
    lists = {"x": {"values": ["cat", "cap"]}}
    grammar = compile_grammar(load_intents([write_intents(tmp_path, ["{x}"], lists=lists)]))
    scores = ideal_scores("cat")
    measures = measure(scores, decode_nbest(grammar, scores).hypotheses)
    gaps = np.array([0, 13, RIVAL_NATS, RIVAL_NATS])  # cat, cap, and two fillers
    np.testing.assert_allclose(measures.ranks.garbage, -gaps / 3, atol=1e-3)
    np.testing.assert_allclose(measures.ranks.naverage, (gaps.mean() - gaps) / 3, atol=1e-3)
    np.testing.assert_allclose(measures.ranks.nbest, gaps / gaps.sum(), atol=1e-3)
    assert measures.span == (10, 22)


def test_ncm_standardises_each_phone_by_its_neighbours():
    means, deviations = np.zeros((4, 4, 4, 1)), np.ones((4, 4, 4, 1))
    means[0, 1, 2], deviations[1, 2, 0] = 5, 4
    z = TriphoneStatistics(means, deviations).standardised(np.array([1, 2]), np.array([[6], [-8]]))
    assert z.tolist() == [[1], [-2]]
    assert soft_minimum(z, np.array([-1e-6, -50])) == pytest.approx([-0.5, -2], abs=0.02)


@given(st.data())
def test_worse_evidence_never_raises_confidence(data):
    verifier = Verifier(PACKAGED)
    evidence = {name: data.draw(st.floats(-5, 5)) for name in verifier.names}
    words = np.array(data.draw(st.lists(st.floats(-5, 5), min_size=39, max_size=39))).reshape(3, 13)
    worse_words = words - data.draw(st.floats(0, 100)) * (np.arange(13) >= N_WORD_CONTEXT)
    worse = {
        name: value - (0 if name in COMMAND_CONTEXT else data.draw(st.floats(0, 100)))
        for name, value in evidence.items()
    }
    gain = np.subtract(verifier.log_odds(worse, worse_words), verifier.log_odds(evidence, words))
    assert (gain <= 1e-3).all()  # the network computes in float32
