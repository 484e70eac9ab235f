"""Reports whether the listener's microphone works, from the plugins that get all its audio."""

from collections.abc import Callable

from ovos_config import Configuration

# Each is told whether a chunk held any sound.
watchers: list[Callable[[bool], None]] = []


def note(chunk: bytes) -> None:
    for watcher in watchers:
        watcher(any(chunk))


def is_continuous() -> bool:
    return bool(Configuration().get("listener", {}).get("continuous_listen"))
