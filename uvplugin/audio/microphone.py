"""The microphone, through PyAudio."""

import queue
from collections.abc import Callable, Generator, Iterator
from typing import Any

import numpy as np

from uvplugin.audio import SAMPLE_RATE, Samples
from uvplugin.audio.convert import Audio, converted
from uvplugin.errors import InputError

BLOCK_S = 0.04
BUFFER_S = 3.0  # recording goes on while a decision is made, which is slow on a small machine


def microphones() -> list[tuple[int, str]]:
    """The number and the name of each input."""
    audio = _pyaudio().PyAudio()
    try:
        return [(info["index"], info["name"]) for info in _inputs(audio)]
    finally:
        audio.terminate()


def microphone_blocks(
    device: str | None = None, on_loss: Callable[[], None] = lambda: None
) -> Generator[Samples]:
    """From the default input, or the one with this number or with this text in its name.

    ``on_loss`` is called before the block that follows audio which there was no room for.
    """
    pyaudio = _pyaudio()
    chunks: queue.Queue[tuple[bytes, bool]] = queue.Queue(int(BUFFER_S / BLOCK_S))
    is_after_loss = False

    def on_chunk(chunk: bytes, *_: object) -> tuple[None, int]:
        nonlocal is_after_loss
        try:
            chunks.put((chunk, is_after_loss), timeout=BUFFER_S / 4)
            is_after_loss = False
        except queue.Full:
            is_after_loss = True
        return None, pyaudio.paContinue

    def recorded() -> Iterator[Audio]:
        while True:
            chunk, follows_loss = chunks.get(timeout=BUFFER_S)
            if follows_loss:
                on_loss()
            yield np.frombuffer(chunk, np.int16)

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
            frames_per_buffer=int(rate * BLOCK_S),
            stream_callback=on_chunk,
        )
        yield from converted(recorded(), rate)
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
