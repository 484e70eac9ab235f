"""Speech, noise and talk at set levels."""

from pathlib import Path

import numpy as np

from uvplugin.audio import Samples
from uvplugin.audio.files import read_audio
from uvplugin.diagnostics.evaluation import read_manifest

ENERGY_FRAME_SAMPLES = 2048
PEAK_ENERGY = 20.0


def peak_energy(samples: Samples) -> float:
    starts = np.arange(0, len(samples), ENERGY_FRAME_SAMPLES)
    return max(float(np.add.reduceat(np.square(samples), starts).max()), 1e-12)


def mixed(speech: Samples, noise: Samples, snr_db: float, rng: np.random.Generator) -> Samples:
    """As in Picovoice's benchmark: the ratio is between the loudest frames, and the peak is 0.5."""
    start = rng.integers(max(len(noise) - len(speech), 1))
    excerpt = np.resize(noise[start:], len(speech))
    mix = (
        speech + excerpt * (peak_energy(speech) / peak_energy(excerpt) / 10 ** (snr_db / 10)) ** 0.5
    )
    return (mix * 0.5 / max(np.abs(mix).max(), 1e-9)).astype(np.float32)


def levelled(samples: Samples, below_db: float = 0) -> Samples:
    """By the loudest 2,048 samples, as noise is mixed."""
    return samples * np.float32((PEAK_ENERGY / peak_energy(samples)) ** 0.5 / 10 ** (below_db / 20))


def trimmed(samples: Samples, below_db: float = 30) -> Samples:
    power = np.square(samples[: len(samples) // 160 * 160]).reshape(-1, 160).mean(axis=1)
    loud = np.flatnonzero(power >= power.max() / 10 ** (below_db / 10))
    return samples[160 * loud[0] : 160 * (loud[-1] + 1)]


def chatter(data: Path, every: int = 1) -> list[Samples]:
    return [read_audio(clip.path) for clip in read_manifest(data / "chatter/manifest.tsv")[::every]]


def pcm(samples: Samples) -> bytes:
    """As hosts send it: s16le."""
    return (np.clip(samples, -1, 1) * 32767).astype("<i2").tobytes()


def hiss(rng: np.random.Generator, n_samples: int) -> Samples:
    """A quiet room, at -60 dB."""
    return rng.normal(0, 1e-3, n_samples).astype(np.float32)
