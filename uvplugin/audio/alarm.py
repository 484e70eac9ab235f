"""Plays three beeps, from a process of its own because PortAudio is not thread-safe."""

import contextlib
import importlib.util
import subprocess
import sys

import numpy as np

RATE = 48_000


def sound_alarm() -> None:
    """Returns when it has sounded, or could not."""
    if importlib.util.find_spec("pyaudio"):
        with contextlib.suppress(OSError, subprocess.TimeoutExpired):
            subprocess.run([sys.executable, "-m", __name__], capture_output=True, timeout=10)


def _play() -> None:
    import pyaudio

    times = np.arange(int(1.5 * RATE)) / RATE
    beeps = 20_000 * np.sin(2 * np.pi * 520 * times) * (times % 0.5 < 0.3)
    output = pyaudio.PyAudio().open(RATE, 1, pyaudio.paInt16, output=True)
    output.write(beeps.astype(np.int16).tobytes())
    output.stop_stream()


if __name__ == "__main__":
    _play()
