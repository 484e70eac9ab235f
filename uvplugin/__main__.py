"""Sets up a process of our own for the ``uvplugin`` command."""

import atexit
import gc
import io
import os
import sys


def program() -> int:
    # mpg123 and ALSA chatter on descriptor 2.
    python_stderr = os.dup(2)
    os.dup2(os.open(os.devnull, os.O_WRONLY), 2)
    sys.stderr = os.fdopen(python_stderr, "w", 1, sys.stderr.encoding, "backslashreplace")
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")
    # Imports and the grammar make many objects and little garbage, and none matters at the exit.
    gc.set_threshold(100_000)
    atexit.register(gc.freeze)
    # OpenBLAS starts a spinning thread on every core, and our matrices are too small to need them.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    from uvplugin.cli import main

    return main()


if __name__ == "__main__":
    sys.exit(program())
