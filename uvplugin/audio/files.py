"""Reads audio files and pipes in blocks, so that their length does not matter."""

import io
import os
import re
from collections.abc import Iterable, Iterator
from pathlib import Path

import numpy as np
import soundfile

from uvplugin.audio import SAMPLE_RATE, OnLoss, Samples
from uvplugin.audio.batching import MaxDelay, batched
from uvplugin.audio.convert import converted, mended
from uvplugin.errors import InputError

FILE_BLOCK_S = 4
PIPE_BLOCK_S = 0.08
STDIN = "standard input"
# A program that writes WAV to a pipe cannot know its length, and gives one of at least this.
_UNKNOWN_LENGTH = 0x7FFF_0000
_MAX_HEADER_BYTES = 1 << 20
_SAMPLE_BYTES = {"PCM_U8": 1, "PCM_16": 2, "PCM_24": 3, "PCM_32": 4, "FLOAT": 4, "DOUBLE": 8}


class _Sound(soundfile.SoundFile):
    def seekable(self) -> bool:
        """Stops soundfile from seeking after each read, which corrupts MP3."""
        return False


def read_audio(path: Path) -> Samples:
    return np.concatenate(list(file_blocks(path)))


def file_blocks(
    path: Path, max_delay_s: MaxDelay = lambda: 0, on_loss: OnLoss | None = None
) -> Iterator[Samples]:
    """Raises InputError if the file is missing, empty, truncated or not audio.

    Unusable samples are an error too, unless there is ``on_loss``: then they are ``mended``.
    """
    try:
        with path.open("rb") as file:
            if file.seekable():
                yield from _blocks(file, str(path), on_loss)
            else:
                yield from pipe_blocks(file, str(path), max_delay_s, on_loss)
    except OSError as error:
        raise InputError.from_os_error(path, error) from error


def pipe_blocks(
    pipe: io.BufferedReader,
    name: str = STDIN,
    max_delay_s: MaxDelay = lambda: 0,
    on_loss: OnLoss | None = None,
) -> Iterator[Samples]:
    """Live WAV or headerless 16 kHz mono s16le; other formats are read to their end first."""
    head = pipe.read(4)
    if head[:3] in (b"fLa", b"Ogg", b"ID3"):
        return _blocks(io.BytesIO(head + pipe.read()), name, on_loss)
    rate, n_channels, subtype = SAMPLE_RATE, 1, "PCM_16"
    if head == b"RIFF":
        with _open(io.BytesIO(head + _wav_header(pipe)), name) as sound:
            rate, n_channels, subtype = sound.samplerate, sound.channels, sound.subtype
        if subtype not in _SAMPLE_BYTES:
            raise InputError(f"{name}: expected PCM or float WAV, found {subtype}")
        head = b""

    size = int(rate * PIPE_BLOCK_S) * n_channels * _SAMPLE_BYTES[subtype]
    raw = {"samplerate": rate, "channels": n_channels, "subtype": subtype, "endian": "LITTLE"}

    def chunks(head: bytes) -> Iterator[bytes]:
        while chunk := head + pipe.read(size - len(head)):
            head = b""
            yield chunk

    frames = (
        soundfile.read(io.BytesIO(batch), dtype="float32", format="RAW", **raw)[0]
        for batch in batched(chunks(head), PIPE_BLOCK_S, max_delay_s)
    )
    return _checked(frames, rate, name, on_loss)


def _wav_header(pipe: io.BufferedReader) -> bytes:
    header = pipe.read(8)
    while len(chunk := pipe.read(8)) == 8:
        header += chunk
        size = int.from_bytes(chunk[4:], "little")
        if chunk[:4] == b"data" or len(header) + size > _MAX_HEADER_BYTES:
            break
        header += pipe.read(size + size % 2)
    return header


def _open(file: io.BufferedIOBase, name: str) -> soundfile.SoundFile:
    if not file.seek(0, os.SEEK_END):
        raise InputError(f"{name}: the file is empty")
    file.seek(0)
    try:
        return _Sound(file)
    except soundfile.SoundFileError as error:
        raise InputError(
            f"{name}: not audio, or damaged; expected WAV, FLAC, Ogg or MP3"
        ) from error


def _blocks(file: io.BufferedIOBase, name: str, on_loss: OnLoss | None) -> Iterator[Samples]:
    truncated = InputError(f"{name}: the audio is truncated or damaged")
    has_mp3_length = re.search(b"\0(Xing|Info)\0\0\0", file.read(_MAX_HEADER_BYTES))
    with _open(file, name) as sound:
        knows_length = has_mp3_length if sound.format == "MP3" else sound.frames < _UNKNOWN_LENGTH
        if _is_cut_short(sound):
            raise truncated

        def frames() -> Iterator[Samples]:
            n_read = 0
            try:
                while len(block := sound.read(FILE_BLOCK_S * sound.samplerate, "float32")):
                    n_read += len(block)
                    yield block
            except soundfile.SoundFileError as error:
                raise truncated from error
            if knows_length and n_read < sound.frames:
                raise truncated
            if not n_read:
                raise InputError(f"{name}: the file holds no audio")

        yield from _checked(frames(), sound.samplerate, name, on_loss)


def _is_cut_short(sound: soundfile.SoundFile) -> bool:
    """libsndfile reads what there is of such a WAV or Ogg file, and says so only in its log."""
    log = sound.extra_info
    if sizes := re.search(r"^ ?(?:data|SSND) : (\d+) \(should be (\d+)\)", log, re.MULTILINE):
        return int(sizes[2]) < int(sizes[1]) < _UNKNOWN_LENGTH
    return sound.format == "OGG" and bool(re.search("(?i)end-of-stream|junk after the last", log))


def _checked(
    frames: Iterable[Samples], rate: int, name: str, on_loss: OnLoss | None
) -> Iterator[Samples]:
    try:
        yield from converted(mended(frames, rate, on_loss) if on_loss else frames, rate)
    except ValueError as error:
        raise InputError(f"{name}: {error}") from error
