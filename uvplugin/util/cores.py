"""How many workers are worth having."""

import os

MAX_WORKERS = 4  # each takes up to 40 MB while it hears long speech


def n_workers() -> int:
    """More networks running at once than there are cores would only take more memory."""
    n_cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
    return min(n_cores or 1, MAX_WORKERS)
