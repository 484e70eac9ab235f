"""Files that are either whole or absent, whenever the program or the power stops."""

import io
import os
import secrets
from pathlib import Path

import numpy as np
import soundfile

from uvplugin.audio import SAMPLE_RATE, Samples
from uvplugin.errors import InputError


def write_whole(path: Path, data: bytes) -> None:
    unfinished = path.with_name(f".{secrets.token_hex(8)}.part")
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        try:
            with unfinished.open("wb") as file:
                file.write(data)
                file.flush()
                os.fsync(file.fileno())
            unfinished.replace(path)
        finally:
            unfinished.unlink(missing_ok=True)
    except OSError as error:
        raise InputError.from_os_error(path, error) from error


def delete(path: Path) -> None:
    try:
        path.unlink(missing_ok=True)
    except OSError as error:
        raise InputError.from_os_error(path, error) from error


def wav_bytes(samples: Samples) -> bytes:
    """16 kHz mono with 24 bits, which lose nothing of a faint recording."""
    file = io.BytesIO()
    soundfile.write(
        file, samples / max(1, np.abs(samples).max()), SAMPLE_RATE, "PCM_24", format="WAV"
    )
    return file.getvalue()
