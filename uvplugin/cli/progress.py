"""A bar on standard error, for work that lasts and someone who watches."""

import contextlib
import sys
from collections.abc import Iterable, Sequence
from typing import Any, TypeVar

Item = TypeVar("Item")

DELAY_S = 1.0


def progress(items: Sequence[Item], unit: str) -> Iterable[Item]:
    if not sys.stderr.isatty():
        return items
    from tqdm import tqdm

    return tqdm(items, unit=unit, delay=DELAY_S, leave=False)


def aside() -> contextlib.AbstractContextManager[Any]:
    """For printing while a bar is up."""
    if not sys.stderr.isatty():
        return contextlib.nullcontext()
    from tqdm import tqdm

    return tqdm.external_write_mode()
