"""Pitch measured and changed with Praat, for labels and for words that differ in tone alone."""

import numpy as np
import parselmouth
from numpy.random import Generator
from parselmouth.praat import call

from uvplugin.acoustic.features import FRAME_S
from uvplugin.audio import SAMPLE_RATE, Samples

LOWEST_HZ, HIGHEST_HZ = 55.0, 600.0


def _sound(samples: Samples) -> parselmouth.Sound:
    return parselmouth.Sound(samples.astype(float), SAMPLE_RATE)


def usual_hz(samples: Samples) -> float:
    found = _sound(samples).to_pitch_ac(0.02, 65, pitch_ceiling=500).selected_array["frequency"]
    return float(np.median(found[found > 0])) if found.any() else 150.0


def _range(centre_hz: float) -> tuple[float, float]:
    return max(LOWEST_HZ, 0.52 * centre_hz), min(HIGHEST_HZ, 1.85 * centre_hz)


def pitch_hz(samples: Samples, centre_hz: float, n_frames: int) -> Samples:
    """For each log-mel frame; 0 where it is unvoiced. A narrow range spares octave errors."""
    low, high = _range(centre_hz)
    pitch = _sound(samples).to_pitch_ac(
        FRAME_S, low, pitch_ceiling=high, silence_threshold=0.015, voicing_threshold=0.4
    )
    at = np.rint(np.arange(n_frames) + (0.0125 - pitch.xs()[0]) / FRAME_S).astype(int)
    return np.pad(pitch.selected_array["frequency"], 1)[np.clip(at + 1, 0, pitch.n_frames + 1)]


def with_pitch(samples: Samples, centre_hz: float, formula: str) -> Samples:
    """``formula`` gives Hz from the old pitch ``self`` and the time ``x``."""
    manipulation = call(_sound(samples), "To Manipulation", FRAME_S, *_range(centre_hz))
    tier = call(manipulation, "Extract pitch tier")
    if not call(tier, "Get number of points"):
        return samples
    call(tier, "Formula", f"min(max({formula}, {LOWEST_HZ}), {HIGHEST_HZ})")
    call([manipulation, tier], "Replace pitch tier")
    return call(manipulation, "Get resynthesis (overlap-add)").values[0].astype(np.float32)


def another_mood(rng: Generator, samples: Samples, centre_hz: float) -> Samples:
    """The same tune, higher or lower, and wider or flatter."""
    level, width = centre_hz * 2 ** (rng.normal(0, 2.2) / 12), np.exp(rng.normal(0, 0.3))
    return with_pitch(samples, centre_hz, f"{level} * (self / {centre_hz}) ^ {width}")


def another_tune(rng: Generator, samples: Samples, centre_hz: float) -> Samples:
    """Rises and falls about as wide and as quick as lexical tones."""
    waves = " + ".join(
        f"{rng.uniform(1.5, 4)} * sin({rng.uniform(*speed)} * x + {rng.uniform(0, 2 * np.pi)})"
        for speed in ((4, 9), (9, 18))
    )
    return with_pitch(samples, centre_hz, f"{centre_hz} * 2 ^ (({waves}) / 12)")
