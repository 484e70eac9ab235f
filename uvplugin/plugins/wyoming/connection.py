"""Handles the server's side of one Wyoming connection."""

import contextlib
import io
import socket
import threading
import time
from collections.abc import Callable
from importlib.metadata import version
from typing import Any, BinaryIO, cast

import numpy as np
from wyoming import info
from wyoming.asr import Transcript
from wyoming.audio import AudioChunk
from wyoming.error import Error
from wyoming.event import Event, read_event, write_event
from wyoming.ping import Pong
from wyoming.wake import Detect

from uvplugin.audio.convert import MAX_CHANNELS, Audio
from uvplugin.plugins.wyoming.intents import IntentStage
from uvplugin.plugins.wyoming.waking import WakeStage
from uvplugin.plugins.wyoming.workers import Workers
from uvplugin.recognizer import Recognizer
from uvplugin.service.handoff import SttRequest, TranscriptHandoff

PACKAGE_VERSION = version("uvplugin")
STALLED_S, IDLE_CONNECTION_S = 1.0, 30.0
MAX_LINE_BYTES = 16_384
MAX_PART_BYTES = 2_000_000
MAX_AUDIO_S = 120
BLOCK_S = 0.08  # the engine's cost is mostly for each call, and chunks are 10 ms
AHEAD_S = 2.0
EVENT_S = 1 / 200  # any event counts as at least this much audio
TEXT_EVENTS = ("transcript", "recognize")


class _Bounded:
    """The library reads whatever length a client names."""

    def __init__(self, file: io.BufferedIOBase) -> None:
        self._file = file

    def readline(self) -> bytes:
        return self._file.readline(MAX_LINE_BYTES)

    def read(self, n_bytes: int) -> bytes:
        if n_bytes > MAX_PART_BYTES:
            raise ValueError("too long")
        return self._file.read(n_bytes)


class Connection(threading.Thread):
    def __init__(
        self,
        connection: socket.socket,
        recognizer: Recognizer,
        handoff: TranscriptHandoff,
        intents: IntentStage,
        workers: Workers,
        warn: Callable[[str], None],
    ) -> None:
        super().__init__(daemon=True)
        self._connection = connection
        self._recognizer = recognizer
        self._handoff = handoff
        self._intents = intents
        self._workers = workers
        self._warn = warn
        self._active = self._busy_until = time.monotonic()
        self._request: SttRequest | None = None
        self._waking: WakeStage | None = None  # once the client has asked for wake phrases
        self._format: tuple[int, int, int] | None = None
        self._pending = bytearray()
        self._has_spoken = self.is_hung_up = False

    @property
    def standing(self) -> tuple[bool, float]:
        """Lowest for the one that has stalled longest, and else for the one furthest ahead."""
        if not self._has_spoken or time.monotonic() > self._active + STALLED_S:
            return False, self._active
        return True, -self._busy_until

    @property
    def _is_ahead(self) -> bool:
        return self._busy_until > time.monotonic() + AHEAD_S

    def hang_up(self) -> None:
        self.is_hung_up = True
        with contextlib.suppress(OSError):
            self._connection.shutdown(socket.SHUT_RDWR)

    def run(self) -> None:
        self._connection.settimeout(IDLE_CONNECTION_S)
        with (
            contextlib.suppress(OSError),
            self._connection,
            self._connection.makefile("rwb") as file,
        ):
            try:
                while not self.is_hung_up and (event := read_event(cast(BinaryIO, _Bounded(file)))):
                    if reply := self._paced(event):
                        write_event(reply, cast(BinaryIO, file))
            except OSError:
                raise
            except Exception as error:  # whatever it sent, only this client is concerned
                self._warn(f"hung up on a client after {error!r:.200}")
                write_event(Error(f"{error!r:.200}").event(), cast(BinaryIO, file))
        self._abandon()

    def _abandon(self) -> None:
        request, self._request = self._request, None
        if request:
            self._handoff.abandon(request, self._taken() if self._format else None)

    def _paced(self, event: Event) -> Event | None:
        self._active, self._has_spoken = time.monotonic(), True
        chunk = AudioChunk.from_event(event) if event.type == "audio-chunk" else None
        audio_s = chunk.seconds if chunk else 0.0
        self._busy_until = max(self._busy_until, self._active) + max(audio_s, EVENT_S)
        if chunk and not self._buffer(chunk):
            if self._is_ahead and audio_s <= EVENT_S:  # a flood of crumbs
                time.sleep(EVENT_S)
            return None
        if event.type in TEXT_EVENTS and not self._is_ahead:  # it may wait for a call's delivery
            return self._handle(event)
        return self._workers.do(lambda: self._handle(event), self._is_ahead)

    def _handle(self, event: Event) -> Event | None:
        match event.type:
            case "describe":
                wake = self._recognizer.state.wake
                return _info(self._intents.health, wake.names if wake else []).event()
            case "detect":
                self._abandon()
                names = Detect.from_event(event).names
                self._waking = WakeStage(self._recognizer.state.wake, names)
                self._format = None
            case "transcribe":
                self._abandon()
                self._waking = self._format = None
            case "ping":
                return Pong(event.data.get("text")).event()
            case "audio-start":
                self._abandon()
                self._format = None
            case "audio-chunk" if self._waking:
                return self._waking.accept(self._taken())
            case "audio-chunk":
                assert self._request is not None
                self._request.accept(self._taken())
            case "audio-stop" if self._waking:
                last = self._taken() if self._format else None
                self._format = None
                return self._waking.finish(last)
            case "audio-stop":
                return Transcript(self._finish(), language="en").event()
            case kind if kind in TEXT_EVENTS:
                text, context = event.data["text"], event.data.get("context") or {}
                if not (isinstance(text, str) and isinstance(context, dict)):
                    raise ValueError("expected text, and an object as its context")
                return self._intents.answer(text, context)
            case "uvplugin-context":
                return self._intents.switch(event.data)
        return None

    def _buffer(self, chunk: AudioChunk) -> bool:
        """Whether there is enough to hear."""
        rate, width, n_channels = given = chunk.rate, chunk.width, chunk.channels
        if self._format is None:
            if width not in (2, 4) or not 0 < n_channels <= MAX_CHANNELS:
                raise ValueError(
                    f"expected 2 or 4 bytes a sample, and 1 to {MAX_CHANNELS} channels"
                )
            self._format, self._pending, self._request = given, bytearray(), None
            if self._waking:
                self._waking.start(rate)
            else:
                self._request = self._handoff.open(rate)
        if given != self._format or (self._request and self._request.live.time_s > MAX_AUDIO_S):
            raise ValueError(f"expected at most {MAX_AUDIO_S} s of audio, in one format")
        self._pending += chunk.audio
        return len(self._pending) >= BLOCK_S * rate * width * n_channels

    def _finish(self) -> str:
        request, self._request = self._request, None
        if request is None:
            return ""
        request.finish(self._taken())
        self._format = None
        return self._handoff.transcript(request)[0]

    def _taken(self) -> Audio:
        """The whole frames. A chunk may end inside one."""
        assert self._format is not None
        _, width, n_channels = self._format
        end = len(self._pending) - len(self._pending) % (width * n_channels)
        data, self._pending = self._pending[:end], self._pending[end:]
        samples = np.frombuffer(data, f"<i{width}").reshape(-1, n_channels)
        return samples.astype(np.float32) / np.float32(256**width / 2)


def _info(health: str, wake_names: list[str]) -> info.Info:
    about: dict[str, Any] = {
        "name": "uvplugin",
        "attribution": info.Attribution("The uvplugin authors", ""),
        "installed": True,
        "description": f"Verified voice commands (health: {health})",
        "version": PACKAGE_VERSION,
    }
    models = [
        info.WakeModel(
            name, about["attribution"], True, name, PACKAGE_VERSION, languages=["en"], phrase=name
        )
        for name in wake_names
    ]
    return info.Info(
        wake=[info.WakeProgram(**about, models=models)] if models else [],
        asr=[info.AsrProgram(**about, models=[info.AsrModel(**about, languages=["en"])])],
        intent=[info.IntentProgram(**about, models=[info.IntentModel(**about, languages=["en"])])],
    )
