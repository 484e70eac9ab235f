"""The public Recognizer, on clips and on streams."""

import dataclasses
import tracemalloc
import weakref
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
import soundfile
import soxr
from hypothesis import given, settings
from hypothesis import strategies as st

from tests.helpers import EXAMPLE, EXAMPLE_COMMAND, ROOT, recognition_of, write_intents
from uvplugin import InputError, Recognizer
from uvplugin.audio.files import read_audio
from uvplugin.decision.policy import revised
from uvplugin.decision.selection import most_important
from uvplugin.model import PACKAGED

SPEECH = read_audio(EXAMPLE)
LIGHTS_END = 25_000  # the sample after "set the kitchen lights"


@pytest.fixture(scope="module")
def recognizer():
    return Recognizer(ROOT / "intents")


def hiss(seconds, level=0.002):
    return np.random.default_rng(0).normal(0, level, int(16000 * seconds)).astype(np.float32)


def meaning(result):
    return result.intent, result.slots


def test_the_example(recognizer):
    result = recognizer.recognize(EXAMPLE)
    assert (result.decision, meaning(result), result.reason) == ("accept", EXAMPLE_COMMAND, None)
    assert result.text == "set the kitchen lights to forty percent"
    assert (result.file, result.confidence) == (str(EXAMPLE), result.candidates[0].confidence)
    loud = np.flatnonzero(np.abs(SPEECH) > 0.02)[[0, -1]] / 16000
    assert [result.start_s, result.end_s] == pytest.approx(loud, abs=0.12)
    assert result.end_s + 0.5 < result.decided_s < result.end_s + 0.65  # nothing can follow it
    with pytest.raises(dataclasses.FrozenInstanceError):
        result.intent = "Other"


@pytest.mark.parametrize(
    ("kind", "subtype", "rate", "channels"),
    [
        ("WAV", "PCM_U8", 8000, [1]),
        ("WAV", "PCM_16", 44100, [0, 1]),
        ("WAV", "PCM_24", 48000, [1, 0]),
        ("WAV", "FLOAT", 11025, [1, 1]),
        ("WAVEX", "PCM_24", 32000, [1]),
        ("FLAC", "PCM_16", 22050, [0, 1]),
        ("OGG", "VORBIS", 44100, [1]),
        ("OGG", "OPUS", 48000, [1, 0]),
        ("MP3", "MPEG_LAYER_III", 8000, [1]),
        ("MP3", "MPEG_LAYER_III", 44100, [1, 0]),
    ],
)
def test_every_format_gives_the_same_command(recognizer, tmp_path, kind, subtype, rate, channels):
    samples = np.outer(soxr.resample(SPEECH, 16000, rate), channels)
    soundfile.write(tmp_path / "clip", samples, rate, subtype, format=kind)
    assert meaning(recognizer.recognize(tmp_path / "clip")) == EXAMPLE_COMMAND


@pytest.mark.parametrize(
    "samples",
    [
        SPEECH / 100,
        np.clip(SPEECH * 6, -1, 1),
        SPEECH / 2 + 0.3,
        (SPEECH * 32767).astype(np.int16),
        np.pad(SPEECH, 100_000) + hiss((len(SPEECH) + 200_000.5) / 16000, 0.01),
    ],
    ids=["faint", "clipped", "offset", "int16", "inside noise"],
)
def test_level_and_surroundings_do_not_matter(recognizer, samples):
    assert meaning(recognizer.recognize(samples)) == EXAMPLE_COMMAND


@pytest.mark.parametrize(
    ("samples", "reason"),
    [
        (hiss(0), "no_speech"),
        (hiss(0.01), "no_speech"),
        (hiss(3, 0), "no_speech"),
        (hiss(3, 0.2), "no_speech"),
        (SPEECH[:19_000], "incomplete"),
        (SPEECH[::-1], "not_a_command"),
    ],
    ids=["nothing", "a click", "silence", "noise", "half", "backwards"],
)
def test_rejections_are_results(recognizer, samples, reason):
    result = recognizer.recognize(samples)
    assert (result.decision, result.reason, result.intent) == ("reject", reason, None)


@settings(max_examples=8)
@given(st.lists(st.integers(0, len(SPEECH)), max_size=30))
def test_a_stream_cut_anywhere_gives_the_clips_result(recognizer, cuts):
    assert list(recognizer.listen(np.split(SPEECH, sorted(cuts)))) == [recognizer.recognize(SPEECH)]


def test_a_stream_answers_before_it_ends_and_can_be_reset(recognizer):
    stream = recognizer.stream()
    first = [r for start in range(0, len(SPEECH), 7) for r in stream.accept(SPEECH[start:][:7])]
    assert ([meaning(r) for r in first], stream.finish()) == ([EXAMPLE_COMMAND], [])
    with pytest.raises(ValueError, match="reset"):
        stream.accept(SPEECH)
    stream.reset()
    assert stream.accept(SPEECH) == first


def test_each_command_in_a_stream_comes_once_with_its_time(recognizer):
    results = recognizer.listen([SPEECH, hiss(2), SPEECH[::-1], hiss(2), SPEECH])
    first, second = (result for result in results if result.accepted)
    assert second.start_s - first.start_s == pytest.approx(2 * len(SPEECH) / 16000 + 4, abs=0.05)


def test_a_word_trimmed_to_its_edges_is_heard(tmp_path):
    result = Recognizer(write_intents(tmp_path, ["kitchen"])).recognize(SPEECH[11_500:19_300])
    assert (result.decision, result.start_s) == ("accept", pytest.approx(0, abs=0.1))


def test_a_hesitation_does_not_end_a_command(recognizer):
    hesitant = np.concatenate([SPEECH[:LIGHTS_END], hiss(1, 0), SPEECH[LIGHTS_END:]])
    assert [meaning(result) for result in recognizer.listen([hesitant])] == [EXAMPLE_COMMAND]


def test_a_clip_with_two_different_commands_asks(tmp_path):
    intents = {
        "Long": {"data": [{"sentences": ["set the kitchen lights to forty percent"]}]},
        "Short": {"data": [{"sentences": ["set the kitchen lights"]}]},
    }
    recognizer = Recognizer(write_intents(tmp_path, intents=intents))
    result = recognizer.recognize(np.concatenate([SPEECH, SPEECH[:LIGHTS_END], hiss(1, 0)]))
    assert (result.decision, result.reason) == ("ask", "ambiguous")
    assert {candidate.intent for candidate in result.candidates} == {"Long", "Short"}


def test_endless_talk_is_rejected_in_bounded_memory_and_hearing_goes_on(recognizer):
    talk = SPEECH[8000:40_000][::-1]
    stream = recognizer.stream()
    tracemalloc.start()
    held = []
    for _ in range(3):
        assert not any(result.accepted for _ in range(14) for result in stream.accept(talk))
        held.append(tracemalloc.get_traced_memory()[0])
    tracemalloc.stop()
    assert max(held) < 1_200_000  # each round's features alone are 900 kB
    assert meaning(stream.accept(np.concatenate([hiss(1), SPEECH]))[-1]) == EXAMPLE_COMMAND


def test_threads_share_a_recognizer(recognizer):
    with ThreadPoolExecutor(4) as pool:
        assert (
            list(pool.map(recognizer.recognize, [SPEECH] * 8)) == [recognizer.recognize(SPEECH)] * 8
        )


def test_a_bad_model_folder_is_named(tmp_path):
    with pytest.raises(InputError, match=r"phones\.onnx: expected an ONNX model"):
        Recognizer(ROOT / "intents", model=tmp_path)
    (tmp_path / "phones.onnx").symlink_to(PACKAGED / "phones.onnx")
    with pytest.raises(InputError, match=r"verifier\.npz: expected"):
        Recognizer(ROOT / "intents", model=tmp_path)


@pytest.fixture(scope="module")
def recognitions(recognizer):
    texts = ["turn on the lights", "turn off the lights", "pause the music", "help me", "good day"]
    return [
        recognition_of(recognizer, text) for text in [*texts, "oh dear help me up", "turn on the"]
    ]


@given(order=st.lists(st.integers(0, 6), max_size=9))
def test_a_long_clip_keeps_few_recognitions_and_comes_to_the_same(recognitions, order):
    found, kept = [recognitions[at] for at in order], []

    def copies():
        for one in found:
            assert sum(result() is not None for result in kept[:-1]) <= 3  # the last is in hand
            kept.append(weakref.ref((copy := revised(one)).result))
            yield copy

    best = most_important(copies())
    acts = [one for one in found if one.result.accepted]
    calls = [one for one in acts if one.is_call]
    meanings = {one.commands[0].meaning for one in acts}
    assert best.is_call or not calls
    assert (best.check == "two_commands") == (len(meanings) > 1 and not calls)
    assert best.result.accepted == bool(calls or len(meanings) == 1)
    assert best.result == most_important(found).result
