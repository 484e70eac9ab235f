"""What a program costs, from its start to its exit."""

import subprocess
import sys
from collections.abc import Sequence
from typing import Any, NamedTuple

# A small parent, because a child's peak starts from the size of the process that forked it.
_PARENT = (
    "import resource as r, subprocess as s, sys, time; t = time.perf_counter(); "
    "done = s.run(sys.argv[1:], capture_output=True); t = time.perf_counter() - t; "
    "print(t, r.getrusage(r.RUSAGE_CHILDREN).ru_maxrss, done.returncode)"
)


class Cost(NamedTuple):
    seconds: float
    peak_bytes: int
    status: int


def cost_of_uvplugin(args: Sequence[object], **options: Any) -> Cost:
    command = [sys.executable, "-c", _PARENT, sys.executable, "-m", "uvplugin", *map(str, args)]
    seconds, peak, status = subprocess.check_output(command, **options).split()
    return Cost(float(seconds), int(peak) * (1 if sys.platform == "darwin" else 1024), int(status))
