"""The studio keeps only takes that were recorded whole."""

import numpy as np
import pytest

from tests.helpers import write_intents
from tests.support.programs import eventually
from tests.voices import FIRST
from uvplugin import InputError, Recognizer
from uvplugin.studio.listening import Listening
from uvplugin.util.health import Health


def test_the_studio_keeps_no_take_with_lost_audio(tmp_path):
    def blocks():
        eventually(lambda: studios and studios[0].is_recording)
        yield from (FIRST, None, np.pad(FIRST, (0, 32_000)))

    studios = []
    studios.append(Listening(Recognizer(write_intents(tmp_path, ["go on"])), Health(), blocks()))
    with pytest.raises(InputError, match="say it again"):
        studios[0].record()
    studios[0].close()
