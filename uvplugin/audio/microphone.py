"""Reads the microphone through PyAudio."""

import queue
import time
from collections.abc import Generator, Iterator
from typing import Any

import numpy as np

from uvplugin.audio import SAMPLE_RATE, OnLoss, Samples
from uvplugin.audio.batching import MaxDelay, batched
from uvplugin.audio.convert import Audio, converted
from uvplugin.errors import InputError

CHUNK_S = 0.04
BUFFER_S = 3.0  # recording goes on while a decision is made, which is slow on a small machine
N_WAITS = 18  # of a block's length each, for room in that buffer
_INPUT_UNDERFLOW, _INPUT_OVERFLOW = 1, 2  # PortAudio's flags: it made up samples, or dropped some


def microphones() -> list[tuple[int, str]]:
    """The number and the name of each input."""
    audio = _pyaudio().PyAudio()
    try:
        return [(info["index"], info["name"]) for info in _inputs(audio)]
    finally:
        audio.terminate()


class _Backlog:
    """From PortAudio's thread to the listener's. An empty chunk stands for lost audio."""

    def __init__(self) -> None:
        self._chunks: queue.SimpleQueue[bytes] = queue.SimpleQueue()
        self._is_losing = False

    def put(self, chunk: bytes) -> None:
        for _ in range(N_WAITS):
            if self._chunks.qsize() < BUFFER_S / CHUNK_S:
                self._chunks.put(chunk)
                self._is_losing = False
                return
            time.sleep(CHUNK_S)
        self.mark_loss()

    def mark_loss(self) -> None:
        if not self._is_losing:
            self._chunks.put(b"")
        self._is_losing = True

    def blocks(self, on_loss: OnLoss, max_delay_s: MaxDelay) -> Iterator[Audio]:
        """Raises queue.Empty if nothing comes."""

        def wait(seconds: float) -> None:
            if self._chunks.empty():  # one waking instead of one for each chunk
                time.sleep(seconds)

        chunks = iter(lambda: self._chunks.get(timeout=BUFFER_S), None)
        for batch in batched(chunks, CHUNK_S, max_delay_s, wait):
            if batch:
                yield np.frombuffer(batch, np.int16)
            else:
                on_loss()


def microphone_blocks(
    device: str | None = None,
    on_loss: OnLoss = lambda: None,
    max_delay_s: MaxDelay = lambda: 0,
) -> Generator[Samples]:
    """From the default input, or the one with this number or with this text in its name.

    Audio is lost when there is no room for it, here or in PortAudio.
    """
    pyaudio, backlog = _pyaudio(), _Backlog()

    def on_chunk(chunk: bytes, _n_frames: int, _times: object, status: int) -> tuple[None, int]:
        if status & (_INPUT_UNDERFLOW | _INPUT_OVERFLOW):
            backlog.mark_loss()
        backlog.put(chunk)
        return None, pyaudio.paContinue

    audio = pyaudio.PyAudio()
    try:
        info = audio.get_default_input_device_info() if device is None else _find(audio, device)
        rate = SAMPLE_RATE
        try:
            audio.is_format_supported(rate, info["index"], 1, pyaudio.paInt16)
        except ValueError:
            rate = int(info["defaultSampleRate"])
        audio.open(
            rate,
            1,
            pyaudio.paInt16,
            input=True,
            input_device_index=info["index"],
            frames_per_buffer=int(rate * CHUNK_S),
            stream_callback=on_chunk,
        )
        yield from converted(backlog.blocks(on_loss, max_delay_s), rate)
    except OSError as error:
        raise InputError.from_os_error("microphone", error) from error
    except queue.Empty as error:
        raise InputError("microphone: it stopped sending audio") from error
    finally:
        audio.terminate()


def _pyaudio() -> Any:
    try:
        import pyaudio
    except ImportError as error:
        raise InputError.lacking("the microphone", "microphone") from error
    return pyaudio


def _inputs(audio: Any) -> list[Any]:
    devices = map(audio.get_device_info_by_index, range(audio.get_device_count()))
    return [info for info in devices if info["maxInputChannels"]]


def _find(audio: Any, device: str) -> Any:
    for info in (inputs := _inputs(audio)):
        if (
            device == str(info["index"])
            if device.isdigit()
            else device.lower() in info["name"].lower()
        ):
            return info
    names = ", ".join(f"{info['index']} ({info['name']})" for info in inputs)
    raise InputError(f"microphone: no input matches {device!r}; there are: {names or 'none'}")
