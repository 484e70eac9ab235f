"""The verifier of recorded phrases is monotonic in its evidence."""

import itertools

from hypothesis import given
from hypothesis import strategies as st

from uvplugin.confidence.enrolled.features import PHRASE_CONTEXT
from uvplugin.confidence.enrolled.verifier import VoiceVerifier
from uvplugin.model import PACKAGED


@given(st.data())
def test_worse_evidence_never_raises_confidence(data):
    verifier = VoiceVerifier.load(PACKAGED)
    evidence = {name: data.draw(st.floats(-5, 5)) for name in verifier.names.tolist()}
    worse = {
        n: v - (n not in PHRASE_CONTEXT) * data.draw(st.floats(0, 50)) for n, v in evidence.items()
    }
    assert verifier.whole_log_odds(worse) <= verifier.whole_log_odds(evidence) + 1e-9
    for modes in itertools.product([False, True], repeat=2):
        assert verifier.log_odds(worse, *modes) <= verifier.log_odds(evidence, *modes) + 1e-9
