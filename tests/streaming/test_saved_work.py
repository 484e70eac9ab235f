"""Running the networks less must change no decision, and delay none."""

import numpy as np
import pytest

from benchmarks import mixing
from benchmarks.mixing import trimmed
from tests.helpers import ROOT, spoken, write_intents
from tests.voices import SPEECH
from uvplugin import Recognizer, Settings
from uvplugin.acoustic.model import MIN_STEPS, PhoneModel
from uvplugin.model_bundle import ModelBundle
from uvplugin.streaming.wake import WakeDetector
from uvplugin.streaming.wake_stream import WakeStream
from uvplugin.vad.detector import SpeechDetector

WALK = trimmed(spoken("what a lovely morning it is for a walk"))
CALL = trimmed(spoken("oh dear somebody help me i am on the floor"))
PAUSE = np.zeros(6400, np.float32)


@pytest.fixture(scope="module")
def recognizer():
    return Recognizer(ROOT / "intents")


@pytest.fixture
def lengths(monkeypatch):
    """The frames in each call of the detector and of the phone network."""
    found = {"detect": [], "run": []}

    def count(owner, name):
        method = getattr(owner, name)

        def counted(self, log_mels, *rest):
            found[name].append(len(log_mels))
            return method(self, log_mels, *rest)

        monkeypatch.setattr(owner, name, counted)

    count(SpeechDetector, "detect")
    count(PhoneModel, "run")
    return found


def hiss(n_samples):
    return mixing.hiss(np.random.default_rng(0), n_samples)


def blocks(samples, size=640):
    return np.split(samples, range(size, len(samples), size))


def test_a_quiet_room_reaches_the_detector_about_once_a_second(recognizer, lengths):
    assert not list(recognizer.listen(blocks(hiss(30 * 16000))))
    assert (len(lengths["detect"]) < 60, lengths["run"]) == (True, [])


@pytest.mark.parametrize("hum", [0, 0.3])
@pytest.mark.parametrize("quiet_s", [3, 3.3, 3.6, 3.9])
def test_a_word_after_quiet_comes_with_the_block_that_decides_it(tmp_path, quiet_s, hum):
    samples = np.pad(trimmed(spoken("stop")) / 4, (int(16000 * quiet_s), 32_000))
    samples += hiss(len(samples)) + hum * np.sin(np.arange(len(samples)) * 2 * np.pi * 50 / 16000)
    stream = Recognizer(write_intents(tmp_path, ["stop"])).stream()
    results = (result for block in blocks(samples) for result in stream.accept(block))
    [late_s] = [stream.time_s - result.decided_s for result in results if result.accepted]
    assert 0 <= late_s <= 0.04


def test_a_clip_with_pauses_is_scored_once(recognizer, lengths):
    first, rest = np.split(trimmed(SPEECH), [10_000])
    samples = np.concatenate([first, PAUSE, rest, PAUSE, PAUSE, PAUSE])
    assert recognizer.recognize(samples).candidates
    assert len(lengths["run"]) == 1


@pytest.mark.parametrize("is_urgent", [False, True])
def test_talk_is_scored_again_from_its_start_only_for_a_call_for_help(tmp_path, lengths, is_urgent):
    intents = {"Do": {"urgent": is_urgent, "data": [{"sentences": ["turn on the fan"]}]}}
    recognizer = Recognizer(write_intents(tmp_path, intents=intents))
    samples = np.concatenate([WALK, PAUSE, WALK, PAUSE, PAUSE, PAUSE])
    assert [result.reason for result in recognizer.listen(blocks(samples))] == ["not_a_command"]
    assert (max(lengths["run"]) > 2 * len(WALK) / 160) == is_urgent


def test_a_call_for_help_after_such_talk_is_found_on_the_whole(tmp_path, lengths):
    intents = {"CallForHelp": {"data": [{"sentences": ["(somebody|someone) help [me]"]}]}}
    recognizer = Recognizer(write_intents(tmp_path, intents=intents))
    samples = np.concatenate([WALK, PAUSE, CALL * (WALK.max() / CALL.max() / 1.5), PAUSE, PAUSE])
    [result] = recognizer.listen(blocks(np.pad(samples, (0, 16000))))
    assert (result.decision, result.candidates[0].text) == ("ask", "somebody help me")
    assert lengths["run"][-1] > (len(WALK) + len(CALL)) / 160


def test_a_wake_phrase_is_scored_whole_only_where_it_may_be(lengths):
    stream = WakeStream(WakeDetector(Settings(wake="hey computer"), ModelBundle(), {}))
    assert stream.accept(np.tile(WALK, 4)) == []
    assert np.median(lengths["run"]) == 2 * MIN_STEPS
    assert [name for name, _ in stream.accept(spoken("hey computer")[8000:])] == ["hey computer"]
