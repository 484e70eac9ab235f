"""Audio from files, pipes and arrays is read whole or refused by name."""

import io

import numpy as np
import pytest
import soundfile

from uvplugin.audio.convert import Converter
from uvplugin.audio.files import pipe_blocks, read_audio
from uvplugin.errors import InputError


def chirp(rate=16000, seconds=5):
    time = np.arange(rate * seconds) / rate
    return 0.4 * np.sin(2 * np.pi * (200 * time + 40 * time**2))


def encoded(samples, rate=16000, **kind):
    soundfile.write(file := io.BytesIO(), samples, rate, **kind)
    return file.getvalue()


def piped(data):
    return np.concatenate(list(pipe_blocks(io.BufferedReader(io.BytesIO(data)))))


@pytest.mark.parametrize("kind", ["WAV", "FLAC", "OGG", "MP3"])
def test_blocks_join_without_a_glitch(tmp_path, kind):
    (path := tmp_path / "a").write_bytes(encoded(chirp(44100), 44100, format=kind))
    assert np.abs(read_audio(path) - chirp())[800:-800].max() < 0.05


@pytest.mark.parametrize("kind", ["WAV", "FLAC", "OGG", "MP3"])
@pytest.mark.parametrize("share", [0.001, 0.5, 0.97])
def test_truncated_files_are_refused(tmp_path, kind, share):
    data = encoded(chirp(), format=kind)
    (path := tmp_path / "cut").write_bytes(data[: int(len(data) * share)])
    with pytest.raises(InputError, match=r"cut: .*damaged"):
        read_audio(path)


@pytest.mark.parametrize(
    ("data", "message"),
    [
        (b"", "is empty"),
        (b"language: en\n", "not audio"),
        (encoded(np.zeros(0), format="WAV"), "holds no audio"),
        (encoded(np.zeros(99), 100, format="WAV"), "100 Hz"),
        (encoded(np.full(99, np.nan), format="WAV", subtype="FLOAT"), "NaN"),
    ],
    ids=range(5),
)
def test_unusable_files_are_named(tmp_path, data, message):
    (path := tmp_path / "odd.wav").write_bytes(data)
    with pytest.raises(InputError, match=f"odd.wav: .*{message}"):
        read_audio(path)


def test_a_wav_recorded_through_a_pipe_is_not_truncated(tmp_path):
    data = encoded(chirp(), format="WAV")
    (path := tmp_path / "a.wav").write_bytes(data[:40] + b"\xff" * 4 + data[44:])
    assert len(read_audio(path)) == len(chirp())


@pytest.mark.parametrize(
    "data",
    [
        encoded(chirp(), format="RAW", subtype="PCM_16", endian="LITTLE") + b"\0",
        encoded(chirp(), format="FLAC"),
        encoded(np.column_stack([chirp(48000)] * 2), 48000, format="WAVEX", subtype="PCM_24"),
        encoded(chirp(8000), 8000, format="WAV", subtype="FLOAT"),
    ],
    ids=["raw with an odd byte", "flac", "extensible wav", "float wav"],
)
def test_pipes(data):
    np.testing.assert_allclose(piped(data)[800:-800], chirp()[800:-800], atol=0.002)


def test_unusable_pipes():
    with pytest.raises(InputError, match="standard input: not audio"):
        piped(b"RIFFxxxx")
    with pytest.raises(InputError, match="found ULAW"):
        piped(encoded(chirp(), format="WAV", subtype="ULAW"))


def test_unusable_arrays():
    with pytest.raises(ValueError, match="int64"):
        Converter(16000).accept(np.arange(5))
    with pytest.raises(ValueError, match=r"\(2, 1000\)"):
        Converter(16000).accept(np.zeros((2, 1000)))
