"""Rooms, noise and microphones, simulated."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np
import pyroomacoustics
from numpy.random import Generator
from scipy import fft, signal

from training.store import Utterance
from uvplugin.acoustic.features import N_MELS, POWER_FLOOR, Frames
from uvplugin.audio import SAMPLE_RATE, Samples
from uvplugin.audio.files import read_audio
from uvplugin.vad.detector import VOICE_BANDS

N_ROOMS = 60


def rms(samples: Samples) -> float:
    return float(np.sqrt(np.mean(np.square(samples)))) + 1e-9


def loudness(samples: Samples) -> float:
    """Of the loudest eighth of a second, as pauses should not count towards the level."""
    starts = np.arange(0, len(samples), 2048)
    power = np.add.reduceat(np.square(samples), starts) / np.diff(starts, append=len(samples))
    return float(np.sqrt(power.max())) + 1e-9


def room_response(rng: Generator) -> Samples:
    """Starts at the direct sound, so that alignments hold."""
    size = rng.uniform([3, 3, 2.3], [8, 6, 3.2])
    absorption, order = pyroomacoustics.inverse_sabine(rng.uniform(0.18, 0.7), size)
    walls = pyroomacoustics.Material(absorption)
    room = pyroomacoustics.ShoeBox(size, SAMPLE_RATE, materials=walls, max_order=min(order, 25))
    mouth = rng.uniform(0.5, size - 0.5)
    room.add_source(mouth)
    room.add_microphone(mouth + (rng.uniform(0.5, size - 0.5) - mouth) * rng.uniform(0.1, 1))
    room.compute_rir()
    response = np.asarray(room.rir[0][0], np.float32)
    direct = int(np.argmax(np.abs(response) > 0.5 * np.abs(response).max()))
    return response[max(direct - 8, 0) :][: SAMPLE_RATE // 2]


class Augmenter:
    def __init__(self, rng: Generator, noise: Path, talkers: Sequence[Utterance]) -> None:
        self._rng = rng
        self._talkers = talkers
        self._long_talkers = [one for one in talkers if len(one.pcm) > 3 * SAMPLE_RATE]
        self._rooms = [room_response(rng) for _ in range(N_ROOMS)]
        files = sorted(path for path in noise.rglob("*") if path.suffix in {".wav", ".ogg"})
        self._noises = [samples for samples in map(read_audio, files) if len(samples)]
        # Many recordings of one room must not crowd out a few long ones of others.
        weights = np.array([len(samples) for samples in self._noises]) ** 0.9
        self._noise_odds = weights / weights.sum()

    def in_room(self, samples: Samples) -> Samples:
        response = self._rooms[self._rng.integers(N_ROOMS)]
        return signal.fftconvolve(samples, response)[: len(samples)]

    def noise(self, n_samples: int) -> Samples:
        """Unit RMS."""
        rng = self._rng
        kinds = [self._recorded, self._hiss, self._clatter, self._babble, self._notes]
        total = np.zeros(n_samples, np.float32)
        for kind in rng.choice(len(kinds), rng.integers(1, 3), p=[0.45, 0.22, 0.19, 0.09, 0.05]):
            layer = kinds[kind](n_samples)
            total += layer * (rng.uniform(0.3, 1) / rms(layer))
        return total / np.float32(rms(total))

    def talk(self, n_samples: int) -> Samples:
        """On the scale of int16."""
        talker = self._talkers[int(self._rng.integers(len(self._talkers)))]
        return self._excerpt(talker.pcm, n_samples)

    def over_talk(self, speech: Samples, harshness: float = 1.0) -> Samples:
        """Damaged, and with someone else talking further off."""
        rng, talkers = self._rng, self._long_talkers
        talk = self._excerpt(talkers[rng.integers(len(talkers))].pcm, len(speech))
        talk = self.in_room(talk) if rng.random() < 0.4 else talk
        below_db = 6 + min(rng.exponential(5), 20)
        gain = loudness(speech) / loudness(talk) * 10 ** (-below_db / 20)
        return self.damage(speech + talk * np.float32(gain), 0.4 * harshness)

    def damage(self, speech: Samples, harshness: float = 1.0) -> Samples:
        rng = self._rng
        if rng.random() < 0.35 * harshness:
            speech = self.in_room(speech)
        speech = speech * np.float32(0.1 / loudness(speech))
        if rng.random() < 0.6 * harshness:
            speech += self.noise(len(speech)) * np.float32(0.1 * 10 ** (-rng.uniform(4, 30) / 20))
        elif rng.random() < 0.8:
            hiss = self._hiss(len(speech))
            speech += hiss * np.float32(0.1 * 10 ** (-rng.uniform(30, 65) / 20) / rms(hiss))
        if rng.random() < 0.05 * harshness:
            limit = np.abs(speech).max() * rng.uniform(0.2, 0.7)
            speech = np.clip(speech, -limit, limit).astype(np.float32)
        return speech

    def colour(self, log_mels: Frames) -> Frames:
        """Another vocal tract length and microphone."""
        bands = np.arange(N_MELS)
        shift = self._rng.normal(0, 1.6) * np.minimum(bands / 26, 1)  # linear below band 26
        return self.through_microphone(interpolate(log_mels.T, bands + shift).T)

    def through_microphone(self, log_mels: Frames) -> Frames:
        """Another frequency response, bandwidth and noise suppressor."""
        rng, bands = self._rng, np.arange(N_MELS)
        gain = np.interp(bands, np.linspace(0, N_MELS, 7), rng.normal(0, rng.choice([0.6, 1.4]), 7))
        if rng.random() < 0.2:
            edge = rng.choice([rng.uniform(57, 63), rng.uniform(60, 79)])  # band 62 is 4 kHz
            gain -= np.clip(bands - edge, 0, 4) * rng.uniform(1.5, 6)
        if rng.random() < 0.15:
            gain -= np.clip(rng.uniform(2, 9) - bands, 0, None)
        if rng.random() < 0.25:  # a noise gate, which swallows weak consonants with the noise
            level = np.log(np.exp(log_mels[:, VOICE_BANDS]).sum(axis=1, keepdims=True))
            below = np.clip(level.max() - rng.uniform(3.5, 8) - level, 0, 3)
            gain = gain - below * rng.uniform(0.5, 3)
        return np.maximum(log_mels + gain, np.log(POWER_FLOOR)).astype(np.float32)

    def _excerpt(self, samples: np.ndarray, n_samples: int) -> Samples:
        start = self._rng.integers(len(samples))
        return samples.take(np.arange(start, start + n_samples), mode="wrap").astype(np.float32)

    def _recorded(self, n_samples: int) -> Samples:
        chosen = self._rng.choice(len(self._noises), p=self._noise_odds)
        sound = self._excerpt(self._noises[chosen], n_samples)
        tilt = self._rng.uniform(-0.9, 0.95)  # duller or brighter
        return np.append(sound[:1], sound[1:] - np.float32(tilt) * sound[:-1])

    def _hiss(self, n_samples: int) -> Samples:
        n_bins = fft.next_fast_len(n_samples // 2 + 1, real=True) + 1
        shape = np.arange(n_bins, dtype=np.float32) + np.float32(n_bins / 200)
        spectrum = self._rng.standard_normal(2 * n_bins, np.float32).view(np.complex64)
        return fft.irfft(spectrum * shape ** np.float32(-self._rng.uniform(0, 1.2)))[:n_samples]

    def _clatter(self, n_samples: int) -> Samples:
        """Dishes, knocks and clicks: bursts that ring."""
        rng = self._rng
        out = np.zeros(n_samples, np.float32)
        for start in rng.integers(n_samples, size=1 + rng.poisson(3 * n_samples / SAMPLE_RATE)):
            time = np.arange(min(4000, n_samples - start), dtype=np.float32) / SAMPLE_RATE
            pitches = np.exp(rng.uniform(np.log(150), np.log(7500), (4, 1))).astype(np.float32)
            ring = np.sin(2 * np.pi * pitches * time).sum(axis=0)
            burst = rng.standard_normal(len(time), np.float32) * np.exp(
                -time * rng.uniform(20, 300)
            )
            sound = ring * np.exp(-time * rng.uniform(15, 150)) * rng.random() + burst
            out[start : start + len(time)] += sound * rng.lognormal(0, 0.8)
        return out

    def _babble(self, n_samples: int) -> Samples:
        talkers = [self.talk(n_samples) for _ in range(self._rng.integers(5, 9))]
        return self.in_room(np.sum(talkers, axis=0))

    def _notes(self, n_samples: int) -> Samples:
        """Beeps, hum and simple music."""
        rng = self._rng
        out = np.zeros(n_samples, np.float32)
        harmonics = np.arange(1, rng.integers(2, 8), dtype=np.float32)[:, None]
        for start in rng.integers(n_samples, size=1 + 3 * n_samples // SAMPLE_RATE):
            time = np.arange(min(rng.integers(1600, 12000), n_samples - start), dtype=np.float32)
            step = np.float32(2 * np.pi * 55 * 2 ** (rng.integers(60) / 12) / SAMPLE_RATE)
            note = (np.sin(step * harmonics * time) / harmonics).sum(axis=0)
            out[start : start + len(time)] += note * np.exp(-time * rng.uniform(0, 5e-4))
        return out


def interpolate(rows: Frames, positions: np.ndarray) -> Frames:
    positions = np.clip(positions, 0, len(rows) - 1)
    below = positions.astype(int)
    share = (positions - below).astype(np.float32)[:, None]
    return rows[below] * (1 - share) + rows[np.minimum(below + 1, len(rows) - 1)] * share
