"""`uvplugin serve` in a process of its own, and a client of it."""

import contextlib
import socket
import subprocess
import threading
import time
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from wyoming.audio import AudioChunk
from wyoming.event import Event, read_event, write_event

from benchmarks.speed.process import PROGRAM
from uvplugin.audio import SAMPLE_RATE

CHUNK_BYTES = 320  # as Home Assistant sends them


class Served(contextlib.AbstractContextManager["Served"]):
    def __init__(self, *options: str | Path) -> None:
        start = time.perf_counter()
        command = [*PROGRAM, "serve", "--uri", "tcp://127.0.0.1:0", *options]
        self.process = subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE)
        log = self.process.stderr
        assert log is not None
        self._port = int(next(line for line in log if b"serving on" in line).split(b":")[-1])
        self.start_s = time.perf_counter() - start
        threading.Thread(target=log.read, daemon=True).start()

    def __exit__(self, *_: object) -> None:
        self.process.terminate()
        self.process.wait()

    @contextlib.contextmanager
    def connection(self) -> Iterator[Any]:
        with socket.create_connection(("127.0.0.1", self._port)) as link:
            link.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, True)
            with link.makefile("rwb") as file:
                yield file

    def request(self, event: Event) -> Event:
        with self.connection() as file:
            write_event(event, file)
            reply = read_event(file)
        assert reply is not None
        return reply

    def answer_s(self, audio: bytes, end: float | None) -> float:
        """Streams in real time to ``end``, and times what follows, the intent stage included."""
        size = CHUNK_BYTES if end else 100 * CHUNK_BYTES
        with self.connection() as file:
            for at in range(0, len(audio), size):
                if end:
                    left_s = max(len(audio) - at - size, 0) / 2 / SAMPLE_RATE
                    time.sleep(max(end - left_s - time.monotonic(), 0))
                write_event(AudioChunk(SAMPLE_RATE, 2, 1, audio[at : at + size]).event(), file)
            write_event(Event("audio-stop"), file)
            reply = read_event(file)
        assert reply is not None
        if reply.data["text"]:
            self.request(Event("transcript", reply.data))
        return time.monotonic() - (end or 0)
