"""Programs in the background, and waiting for what they do."""

import contextlib
import json
import socket
import subprocess
import sys
import threading
import time

import numpy as np

from benchmarks.mixing import pcm

ZERO = """
intents: {Fan: {data: {sentences: "turn on the {speed}", slots: {swing: false}}}}
lists: {speed: {values: {in: fan, out: 0}}}
"""


def eventually(probe, timeout_s=40):
    """The first true value of ``probe``, which may raise OSError until then."""
    deadline = time.monotonic() + timeout_s
    while time.monotonic() < deadline:
        with contextlib.suppress(OSError):
            if found := probe():
                return found
        time.sleep(0.02)
    raise AssertionError(f"it never happened; the last try gives {probe()!r}")


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as holder:
        return holder.getsockname()[1]


def is_open(port):
    socket.create_connection(("127.0.0.1", port)).close()
    return True


class Program:
    def __init__(self, *command, **options):
        pipes = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
        self.process = subprocess.Popen(list(map(str, command)), **pipes, **options)
        self.out, self.err = [], []
        self._readers = [
            threading.Thread(target=self._read, args=pair, daemon=True)
            for pair in ((self.process.stdout, self.out), (self.process.stderr, self.err))
        ]
        for reader in self._readers:
            reader.start()

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.process.kill()
        self.wait()
        print(self.process.args, *(line[:300] for line in (self.out + self.err)[-25:]), sep="\n")

    @staticmethod
    def _read(pipe, lines):
        for line in pipe:
            lines.append(line.decode(errors="replace").rstrip())

    @property
    def intents(self):
        return [json.loads(line)["intent"] for line in self.out]

    def logs(self, text, count=1):
        """Waits for so many lines with this text, and returns the last."""

        def probe():
            return [line for line in self.err if text in line][count - 1 :]

        return eventually(probe)[-1]

    def hear(self, *clips):
        self.process.stdin.write(pcm(np.concatenate(clips)))
        self.process.stdin.flush()

    def wait(self):
        with contextlib.suppress(BrokenPipeError):
            self.process.stdin.close()
        status = self.process.wait(60)
        for reader in self._readers:
            reader.join(2)
        return status

    def stop(self):
        self.process.terminate()
        self.process.wait(60)
        return self.wait()


def start(*args, **options):
    return Program(sys.executable, "-m", "uvplugin", *args, "--json", **options)


def listen(folder, **options):
    return start("listen", "--input", "-", cwd=folder, **options)


def serve(folder, port=0, config=None, **options):
    named = ["--config", config] if config else []
    program = start("serve", *named, "--uri", f"tcp://127.0.0.1:{port}", cwd=folder, **options)
    try:
        program.port = int(program.logs("serving on").rpartition(":")[2])
    except AssertionError:
        program.__exit__()
        raise
    return program
