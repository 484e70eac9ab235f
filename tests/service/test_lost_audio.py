"""Live audio with holes in it."""

import itertools
import sys
import threading
import types

import numpy as np
import pytest
import soundfile

from benchmarks.mixing import pcm
from tests.helpers import json_lines, spoken, uvplugin, write_intents
from tests.voices import FIRST, SECOND, again
from uvplugin.cli.prompts import prompted_takes
from uvplugin.model_bundle import ModelBundle
from uvplugin.service import sources
from uvplugin.util.health import Health

OVERFLOW = 2


@pytest.mark.parametrize("is_piped", [False, True])
def test_listen_mends_a_bad_sample_and_takes_many_for_lost_audio(tmp_path, is_piped):
    path = write_intents(tmp_path, ["turn on the fan"])
    said = np.tile(spoken("turn on the fan"), (5, 1))
    said[:3, 20_000] = np.nan, -np.inf, 1e30
    said[3, 9000:11_000] = np.nan  # "don't" may have been there
    soundfile.write(file := tmp_path / "a.wav", said.ravel(), 16000, "FLOAT")
    source, data = ("-", file.read_bytes()) if is_piped else (file, b"")
    done = uvplugin(
        "listen", "--json", "--intents", path, "--input", source, cwd=tmp_path, input=data
    )
    assert (done.returncode, len(json_lines(done.stdout))) == (0, 4)
    assert done.stderr.count(b"audio was lost") == 1


def test_one_bad_channel_loses_nothing(tmp_path):
    sound = np.column_stack([np.full(48_000, 0.5), np.full(48_000, np.nan)])
    soundfile.write(file := tmp_path / "a.wav", sound, 48_000, "FLOAT")
    heard = np.concatenate(list(sources.blocks(str(file), None, Health())))
    assert (len(heard), heard[8000]) == (16_000, pytest.approx(0.25, abs=0.001))


def fake_portaudio(monkeypatch, samples, flags):
    """It gives the samples in chunks of 40 ms, with ``flags`` for some of those."""

    def play(callback):
        for at, chunk in enumerate(samples[: len(samples) // 640 * 640].reshape(-1, 640)):
            callback(pcm(chunk), 640, {}, flags.get(at, 0))

    audio = types.SimpleNamespace(
        get_default_input_device_info=lambda: {"index": 0},
        is_format_supported=lambda *_: True,
        open=lambda *_, stream_callback, **__: threading.Thread(
            target=play, args=[stream_callback], daemon=True
        ).start(),
        terminate=lambda: None,
    )
    module = types.SimpleNamespace(PyAudio=lambda: audio, paInt16=8, paContinue=0)
    monkeypatch.setitem(sys.modules, "pyaudio", module)


def test_an_overflow_is_lost_audio(monkeypatch):
    fake_portaudio(monkeypatch, FIRST[:3200], {2: OVERFLOW})
    blocks = sources.blocks(None, None, health := Health())
    is_lost = [block is None for block in itertools.islice(blocks, 6)]
    assert is_lost == [False, False, True, False, False, False]
    assert list(health.report["problems"]) == ["overload"]


def test_a_take_with_an_overflow_is_asked_for_again(monkeypatch, capsys):
    said = [np.pad(again(sound, 1), (0, 24_000)) for sound in (SECOND, FIRST[:9000])]
    fake_portaudio(monkeypatch, np.concatenate(said), {25: OVERFLOW})
    [take] = prompted_takes("Do", 1, 1.2, None, ModelBundle().reader)
    assert (len(take.samples) < len(SECOND) + 1600, capsys.readouterr().err.count("lost")) == (
        True,
        1,
    )
