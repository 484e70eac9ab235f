"""Holds the settings for how strictly and how patiently to listen."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from uvplugin.yaml_schema.node import Node

# Each is above the first and at most the second.
LIMITS = {"false_accepts_per_hour": (0, 100), "pause_seconds": (0, 5), "wake_seconds": (0, 60)}

WakePhrase = str | Mapping[str, Any] | Node


@dataclass(frozen=True, kw_only=True)
class Settings:
    """Mirrors the keys of config.yaml. Raises ValueError for a number outside its limits."""

    false_accepts_per_hour: float = 0.1
    pause_seconds: float | None = None
    wake: Sequence[WakePhrase] = ()
    wake_seconds: float = 5.0

    def __post_init__(self) -> None:
        for name, (low, high) in LIMITS.items():
            if (value := getattr(self, name)) is not None and not low < value <= high:
                raise ValueError(f"{name} is {value}; expected more than {low}, at most {high}")
