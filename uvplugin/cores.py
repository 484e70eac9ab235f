"""How many threads are worth having."""

import os

MAX_THREADS = 4  # a quarter of the work holds the interpreter's lock


def n_threads() -> int:
    """More networks running at once than there are cores would only take more memory."""
    n_cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
    return min(n_cores or 1, MAX_THREADS)
