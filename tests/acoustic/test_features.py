"""Log-mel and MFCC frames match their references, however the audio is cut."""

import kaldi_native_fbank as knf
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from benchmarks.mfcc import MfccStream
from uvplugin.acoustic.features import LogMelStream, log_mel

# The kernel works in float32, the references in float64.
TOLERANCE = 2e-3


def sound(n_samples, seed=0):
    rng = np.random.default_rng(seed)
    tone = np.sin(np.arange(n_samples) ** 1.3 / 90)
    return (0.1 + 0.3 * tone + rng.normal(0, 0.05, n_samples)).astype(np.float32)


def mfcc(samples, cuts=()):
    stream = MfccStream()
    return np.concatenate([*map(stream.accept, np.split(samples, sorted(cuts))), stream.finish()])


def numpy_mfcc(samples):
    def to_hz(mel):
        return mel * 200 / 3 if mel < 15 else 1000 * 6.4 ** ((mel - 15) / 27)

    edges = [to_hz(mel) for mel in np.linspace(0, 15 + 27 * np.log(8) / np.log(6.4), 28)]
    hz = np.arange(257) * 16000 / 512
    window = 0.5 - 0.5 * np.cos(2 * np.pi * np.arange(400) / 400)
    static = []
    for start in range(0, len(samples) - 399, 160):
        frame = samples[start : start + 400]
        frame = (frame - frame.mean()) * window
        power = np.abs(np.fft.rfft(frame, 512)) ** 2
        logs = []
        for low, peak, high in zip(edges, edges[1:], edges[2:], strict=False):
            triangle = np.minimum((hz - low) / (peak - low), (high - hz) / (high - peak)).clip(0)
            logs.append(np.log(power @ triangle * 2 / (high - low)))
        cosines = [np.cos(np.pi * k * (np.arange(26) + 0.5) / 26) for k in range(1, 13)]
        static.append([*(np.dot(cosines, logs) * (2 / 26) ** 0.5), np.log(frame @ frame)])
    padded = np.pad(static, ((2, 2), (0, 0)), "edge")
    deltas = (padded[3:-1] - padded[1:-3] + 2 * (padded[4:] - padded[:-4])) / 10
    return np.hstack([static, deltas])


@pytest.mark.parametrize("n_samples", [400, 560, 1999, 8000])
def test_mfcc_matches_numpy(n_samples):
    samples = sound(n_samples)
    np.testing.assert_allclose(mfcc(samples), numpy_mfcc(samples), atol=TOLERANCE)


def published(computer, options, n_mels, samples):
    frames = options.frame_opts
    frames.dither, frames.preemph_coeff, frames.remove_dc_offset = 0, 0, True
    frames.window_type = "hann"
    options.mel_opts.num_bins, options.mel_opts.low_freq = n_mels, 0
    options.mel_opts.is_librosa = True  # Slaney's scale and areas
    stream = computer(options)
    stream.accept_waveform(16000, samples)
    return np.array([stream.get_frame(i) for i in range(stream.num_frames_ready)])


def test_log_mel_and_mfcc_match_kaldi_native_fbank():
    samples = sound(8000)
    fbank = published(knf.OnlineFbank, knf.FbankOptions(), 80, samples)
    np.testing.assert_allclose(log_mel(samples), fbank, atol=TOLERANCE)
    options = knf.MfccOptions()
    options.cepstral_lifter, options.raw_energy = 0, False
    energy_last = np.roll(published(knf.OnlineMfcc, options, 26, samples), -1, axis=1)
    np.testing.assert_allclose(mfcc(samples)[:, :13], energy_last, atol=TOLERANCE)


@given(st.lists(st.integers(0, 3000), max_size=12))
def test_cuts_change_nothing(cuts):
    np.testing.assert_array_equal(mfcc(sound(3000), cuts), mfcc(sound(3000)))


def test_one_sample_at_a_time():
    np.testing.assert_array_equal(mfcc(sound(1500), range(1500)), mfcc(sound(1500)))


def test_edges():
    assert mfcc(sound(399)).shape == (0, 26)
    assert np.isfinite(mfcc(np.zeros(1000, np.float32))).all()
    strided = sound(2000)[::2]
    strided.flags.writeable = False
    np.testing.assert_array_equal(mfcc(strided), mfcc(strided.copy()))


def test_finished_stream_needs_reset():
    stream = MfccStream()
    first = stream.accept(sound(2000))
    stream.finish()
    with pytest.raises(ValueError, match="reset"):
        stream.accept(sound(2000))
    stream.reset()
    np.testing.assert_array_equal(stream.accept(sound(2000)), first)


def test_misuse_is_refused():
    with pytest.raises(ValueError, match="NaN"):
        log_mel(np.full(500, np.nan, np.float32))
    with pytest.raises(ValueError, match=r"\(500, 2\)"):
        log_mel(np.zeros((500, 2), np.float32))
    with pytest.raises(ValueError, match="n_mels"):
        LogMelStream(0)
    with pytest.raises(ValueError, match="n_cepstra"):
        MfccStream(26, 26)
