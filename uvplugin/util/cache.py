"""Caches arrays on disk under a hash of their inputs. Any file may be deleted at any time."""

import contextlib
import functools
import hashlib
import io
import zlib
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any

import numpy as np
import platformdirs
from numpy.typing import NDArray

from uvplugin.errors import InputError
from uvplugin.util.storage import read_arrays, write_whole

CHECKSUM_BYTES = 4


class Cache:
    def __init__(self, name: str, n_kept: int) -> None:
        self._folder = platformdirs.user_cache_path("uvplugin") / name
        self._n_kept = n_kept

    def read(self, key: bytes, names: Sequence[str]) -> list[NDArray[Any]] | None:
        try:
            if not _is_intact((path := self._path(key)).read_bytes()):
                return None
            arrays = read_arrays(path, names)
        except (InputError, OSError):
            return None
        with contextlib.suppress(OSError):
            path.touch()
        return arrays

    def write(self, key: bytes, arrays: dict[str, Any]) -> None:
        with contextlib.suppress(InputError, OSError):  # without a cache, starts are only slower
            self._folder.mkdir(0o700, parents=True, exist_ok=True)
            file = io.BytesIO()
            np.savez(file, **arrays)
            file.write(_checksum(file.getvalue()))
            write_whole(self._path(key), file.getvalue())
            by_last_use = sorted(self._folder.glob("*.npz"), key=lambda f: f.stat().st_mtime)
            for unused in by_last_use[: -self._n_kept]:
                unused.unlink()

    def _path(self, key: bytes) -> Path:
        return self._folder / f"{hashlib.sha256(_program() + key).hexdigest()}.npz"


def digest(paths: Iterable[Path]) -> bytes:
    total = hashlib.sha256()
    for path in paths:
        try:
            with path.open("rb") as file:
                total.update(hashlib.file_digest(file, "sha256").digest())
        except OSError as error:
            raise InputError.from_os_error(path, error) from error
    return total.digest()


def _checksum(data: bytes | memoryview) -> bytes:
    """Is appended to the archive, whose own checksums leave out the headers."""
    return zlib.crc32(data).to_bytes(CHECKSUM_BYTES)


def _is_intact(data: bytes) -> bool:
    return _checksum(memoryview(data)[:-CHECKSUM_BYTES]) == data[-CHECKSUM_BYTES:]


@functools.cache
def _program() -> bytes:
    package = Path(__file__).parent.parent
    fixed = ("detector.onnx", "spelling.onnx", "dictionary.txt.gz")
    return digest([*(package / "model" / name for name in fixed), *sorted(package.rglob("*.py"))])
