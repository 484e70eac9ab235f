"""Files that are either whole or absent, whenever the program or the power stops."""

import hashlib
import io
import os
import secrets
import shutil
import zipfile
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np
import platformdirs
import soundfile
from numpy.typing import NDArray

from uvplugin.audio import SAMPLE_RATE, Samples
from uvplugin.errors import InputError


def state_file(kind: str, owner: str) -> Path:
    """For what should outlast a restart, though it is no source of truth."""
    name = hashlib.sha256(os.fsencode(owner)).hexdigest()[:16]
    return platformdirs.user_state_path("uvplugin") / f"{kind}-{name}.json"


def write_whole(path: Path, data: bytes) -> None:
    unfinished = path.with_name(f".{secrets.token_hex(8)}.part")
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        try:
            with unfinished.open("wb") as file:
                file.write(data)
                file.flush()
                os.fsync(file.fileno())
            if path.exists():
                shutil.copymode(path, unfinished)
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


def read_arrays(path: Path, names: Sequence[str]) -> list[NDArray[Any]]:
    try:
        with np.load(path) as stored:
            return [stored[name] for name in names]
    except (OSError, ValueError, KeyError, EOFError, zipfile.BadZipFile) as error:
        raise InputError(f"{path}: expected a file as docs/training.md makes ({error})") from error


def wav_bytes(samples: Samples) -> bytes:
    """16 kHz mono with 24 bits, which lose nothing of a faint recording."""
    file = io.BytesIO()
    soundfile.write(
        file, samples / max(1, np.abs(samples).max()), SAMPLE_RATE, "PCM_24", format="WAV"
    )
    return file.getvalue()
