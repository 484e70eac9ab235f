"""What a program costs: from its start to its exit, or so far."""

import json
import re
import subprocess
import sys
import time
from collections.abc import Sequence
from pathlib import Path
from typing import Any, NamedTuple

PROGRAM = (sys.executable, "-m", "uvplugin")
# A small parent, because a child's peak starts from the size of the process that forked it.
_PARENT = """
import resource, subprocess, sys, time
start = time.perf_counter()
status = subprocess.run(sys.argv[1:], capture_output=True).returncode
seconds, used = time.perf_counter() - start, resource.getrusage(resource.RUSAGE_CHILDREN)
print([seconds, used.ru_maxrss * (1 if sys.platform == "darwin" else 1024) / 1e6, status])
"""


class Cost(NamedTuple):
    seconds: float
    peak_megabytes: float
    status: int


def cost_of_uvplugin(args: Sequence[object], **options: Any) -> Cost:
    command = [sys.executable, "-c", _PARENT, *PROGRAM, *map(str, args)]
    return Cost(*json.loads(subprocess.check_output(command, **options)))


def cost_of_success(args: Sequence[object], **options: Any) -> Cost:
    if (cost := cost_of_uvplugin(args, **options)).status:
        raise subprocess.CalledProcessError(cost.status, ["uvplugin", *map(str, args)])
    return cost


def megabytes(pid: int, key: str) -> float:
    found = re.search(rf"{key}:\s*(\d+)", Path(f"/proc/{pid}/status").read_text())
    assert found is not None
    return int(found[1]) * 1024 / 1e6


def cpu_s(pid: int) -> float:
    """Of all its threads, in the kernel too. This is the id that clock_getcpuclockid gives."""
    return time.clock_gettime(~pid << 3 | 2)
