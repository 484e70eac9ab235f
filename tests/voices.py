"""Takes made from the bundled example. Played backwards, its words are in no language."""

import numpy as np
import soundfile
import soxr
from scipy.signal import lfilter

from tests.helpers import EXAMPLE
from uvplugin.audio.files import read_audio

SPEECH = read_audio(EXAMPLE)
SET_THE, KITCHEN, LIGHTS = SPEECH[6000:11_500], SPEECH[11_500:19_300], SPEECH[19_300:25_000]
TO_FORTY_PERCENT = SPEECH[25_000:44_000]
FIRST, SECOND = SPEECH[11_500:25_000][::-1], TO_FORTY_PERCENT[::-1]


def again(sound, number):
    """At another speed, in other noise."""
    rng = np.random.default_rng(number)
    said = np.pad(soxr.resample(sound, 16000 * (1 + 0.03 * np.sin(2.0 * number)), 16000), 8000)
    return (said + rng.normal(0, 0.002, len(said))).astype(np.float32)


def write_takes(folder, name, sound, numbers=(1, 2, 3)):
    paths = [folder / f"{name}{number}.wav" for number in numbers]
    for path, number in zip(paths, numbers, strict=True):
        soundfile.write(path, again(sound, number), 16000)
    return list(map(str, paths))


def sung(first_hz, last_hz):
    """The vowels "ah-ee" on a glide."""
    cycles = np.cumsum(np.geomspace(first_hz, last_hz, 9600)) / 16000
    pulses = lfilter([1], [1, -0.9], np.diff(np.floor(cycles), prepend=0))
    vowels = []
    for formants in ((750, 1200, 2600), (300, 2300, 3000)):
        poles = np.exp((-np.pi * 90 + 2j * np.pi * np.array(formants)) / 16000)
        vowel = lfilter([1, -1], np.poly([*poles, *poles.conj()]).real, pulses)
        vowels.append(vowel / np.abs(vowel).max())
    share = np.clip(np.linspace(-2, 3, 9600), 0, 1)
    return 0.3 * (vowels[0] * (1 - share) + vowels[1] * share) * np.minimum(4 * np.hanning(9600), 1)
