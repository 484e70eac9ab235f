"""The microphone, through PyAudio."""

import contextlib
import queue
from collections.abc import Generator
from typing import Any

import numpy as np

from uvplugin.audio import SAMPLE_RATE, Samples
from uvplugin.audio.convert import converted
from uvplugin.errors import InputError

BLOCK_S = 0.04
BUFFER_S = 3.0  # recording goes on while a decision is made, which is slow on a small machine


def microphone_blocks(device: str | None = None) -> Generator[Samples]:
    """From the default input, or the one with this number or with this text in its name."""
    try:
        import pyaudio
    except ImportError as error:
        message = "the microphone needs PyAudio: in the checkout, pip install '.[microphone]'"
        raise InputError(message) from error
    chunks: queue.Queue[bytes] = queue.Queue(int(BUFFER_S / BLOCK_S))

    def on_chunk(chunk: bytes, *_: object) -> tuple[None, int]:
        with contextlib.suppress(queue.Full):
            chunks.put(chunk, timeout=BUFFER_S / 4)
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
            frames_per_buffer=int(rate * BLOCK_S),
            stream_callback=on_chunk,
        )
        recorded = iter(lambda: chunks.get(timeout=BUFFER_S), None)
        yield from converted((np.frombuffer(chunk, np.int16) for chunk in recorded), rate)
    except OSError as error:
        raise InputError.from_os_error("microphone", error) from error
    except queue.Empty as error:
        raise InputError("microphone: it stopped sending audio") from error
    finally:
        audio.terminate()


def _find(audio: Any, device: str) -> Any:
    devices = map(audio.get_device_info_by_index, range(audio.get_device_count()))
    inputs = [info for info in devices if info["maxInputChannels"]]
    for info in inputs:
        if (
            device == str(info["index"])
            if device.isdigit()
            else device.lower() in info["name"].lower()
        ):
            return info
    names = ", ".join(f"{info['index']} ({info['name']})" for info in inputs)
    raise InputError(f"microphone: no input matches {device!r}; there are: {names or 'none'}")
