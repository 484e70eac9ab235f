"""A live stream frees its memory as soon as it is dropped."""

import gc
import weakref

import numpy as np
import pytest

from benchmarks.mixing import trimmed
from tests.helpers import ROOT, spoken
from uvplugin import Recognizer
from uvplugin.dialogue.host_speech import HostSpeech
from uvplugin.dialogue.live_stream import LiveStream

WALK = trimmed(spoken("what a lovely morning it is for a walk"))
PAUSE = np.zeros(6400, np.float32)


@pytest.fixture(scope="module")
def recognizer():
    return Recognizer(ROOT / "intents")


def test_a_live_stream_that_is_dropped_in_mid_speech_needs_no_collector(recognizer):
    live = LiveStream(recognizer, HostSpeech(), is_clip=True)
    live.accept(np.concatenate([WALK, PAUSE]))
    parts = [weakref.ref(part) for part in (live, live._stream, live._stream.segmenter)]
    gc.disable()
    try:
        del live
        assert [part() for part in parts] == [None] * 3
    finally:
        gc.enable()
