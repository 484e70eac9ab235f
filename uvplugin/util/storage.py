"""Writes files so that they are whole or absent, whenever the program or the power stops."""

import contextlib
import errno
import hashlib
import io
import itertools
import json
import os
import secrets
import shutil
import sys
import time
import zlib
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

import numpy as np
import platformdirs
import soundfile
from numpy.typing import NDArray

from uvplugin.audio import SAMPLE_RATE, Samples
from uvplugin.errors import InputError

if sys.platform != "win32":
    import fcntl

_UNFINISHED = f".{'[0-9a-f]' * 16}.part"
_LOCK_WAIT_S = 0.25  # tidying takes less, and another program's lock must not stop a write
# Some file systems cannot sync a folder.
_CANNOT_SYNC = {errno.EINVAL, errno.ENOTSUP, errno.ENOSYS, errno.EBADF}


def state_file(kind: str, owner: str) -> Path:
    """Returns a path for state that should outlast a restart, but is no source of truth."""
    name = hashlib.sha256(os.fsencode(owner)).hexdigest()[:16]
    return platformdirs.user_state_path("uvplugin") / f"{kind}-{name}.json"


def write_state(path: Path, state: Any) -> None:
    """Writes JSON with a checksum, unless the file already holds the same."""
    data = json.dumps({"crc32": _checksum(state), "state": state}).encode()
    with contextlib.suppress(OSError):
        if path.read_bytes() == data:
            return
    write_whole(path, data)


def read_state(path: Path) -> Any:
    """None if the file is missing or damaged. One without a checksum is taken as it is."""
    try:
        stored = json.loads(path.read_bytes())
    except (OSError, ValueError, RecursionError):
        return None
    if not isinstance(stored, dict) or not stored.keys() & {"crc32", "state"}:
        return stored
    return stored.get("state") if stored.get("crc32") == _checksum(stored.get("state")) else None


def write_whole(path: Path, data: bytes) -> None:
    """Writes atomically, and syncs to disk. Raises InputError for any failure."""
    unfinished = path.with_name(f".{secrets.token_hex(8)}.part")
    remove_unfinished(path.parent)
    with writing_in(path):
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
        _sync(path.parent)


def delete(path: Path) -> None:
    """Deletes a file, and syncs its folder."""
    try:
        with contextlib.suppress(FileNotFoundError):
            path.unlink()
            _sync(path.parent)
    except OSError as error:
        raise InputError.from_os_error(path, error) from error


@contextlib.contextmanager
def writing_in(path: Path) -> Iterator[None]:
    """Makes the folder of ``path``, and meanwhile keeps anyone from ``tidying`` it."""
    try:
        missing = list(itertools.takewhile(lambda folder: not folder.exists(), path.parents))
        path.parent.mkdir(parents=True, exist_ok=True)
        for folder in missing:
            _sync(folder.parent)
        with _locked(path.parent, alone=False):
            yield
    except OSError as error:
        raise InputError.from_os_error(path, error) from error


@contextlib.contextmanager
def tidying(folder: Path) -> Iterator[bool]:
    """Yields whether nobody is writing there, so that any incomplete file is abandoned.

    What cannot be removed is left for another time.
    """
    with _locked(folder, alone=True) as is_alone, contextlib.suppress(OSError, InputError):
        yield is_alone


def remove_unfinished(folder: Path) -> None:
    """Removes what ``write_whole`` left when it was killed."""
    with tidying(folder) as is_alone:
        for file in folder.glob(_UNFINISHED) if is_alone else []:
            delete(file)


def read_arrays(path: Path, names: Sequence[str]) -> list[NDArray[Any]]:
    try:
        with path.open("rb") as file, np.load(file) as stored:
            return [stored[name] for name in names]
    except Exception as error:  # zipfile and numpy raise a dozen kinds for a damaged header
        raise InputError(f"{path}: expected a file as docs/training.md makes ({error})") from error


def wav_bytes(samples: Samples) -> bytes:
    """Encodes 16 kHz mono with 24 bits, which lose nothing of a faint recording."""
    file, peak = io.BytesIO(), max(1, np.abs(samples).max())
    soundfile.write(file, samples / peak, SAMPLE_RATE, "PCM_24", format="WAV")
    return file.getvalue()


def _checksum(state: Any) -> int:
    return zlib.crc32(json.dumps(state).encode())


@contextlib.contextmanager
def _opened(folder: Path) -> Iterator[int | None]:
    """Yields its descriptor, or None where a folder cannot be opened, as on Windows."""
    try:
        descriptor = os.open(folder, os.O_RDONLY)
    except OSError:
        descriptor = None
    try:
        yield descriptor
    finally:
        if descriptor is not None:
            os.close(descriptor)


def _sync(folder: Path) -> None:
    """A file's name belongs to its folder, and is not saved with its content."""
    with _opened(folder) as descriptor:
        try:
            if descriptor is not None:
                os.fsync(descriptor)
        except OSError as error:
            if error.errno not in _CANNOT_SYNC:
                raise


@contextlib.contextmanager
def _locked(folder: Path, alone: bool) -> Iterator[bool]:
    """Yields whether the lock was taken. A lock ends with its process, however that ends."""
    with _opened(folder) as descriptor:
        deadline = time.monotonic() + (0 if alone else _LOCK_WAIT_S)
        while not (is_had := try_lock(descriptor, alone)) and time.monotonic() < deadline:
            time.sleep(_LOCK_WAIT_S / 50)
        yield is_had


def try_lock(descriptor: int | None, alone: bool) -> bool:
    """Takes a shared or exclusive lock. Returns False if another process holds it."""
    try:
        if sys.platform != "win32" and descriptor is not None:
            fcntl.flock(descriptor, (fcntl.LOCK_EX if alone else fcntl.LOCK_SH) | fcntl.LOCK_NB)
    except OSError as error:  # any other error means that there are no locks here
        return not isinstance(error, BlockingIOError)
    return True
