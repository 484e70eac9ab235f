"""Recognises voice commands offline, and verifies them before they act."""

import importlib
import os
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from uvplugin.adaptation.corrections import Correction
    from uvplugin.errors import InputError
    from uvplugin.recognizer import Recognizer
    from uvplugin.result import Candidate, Result
    from uvplugin.settings import Settings
    from uvplugin.streaming.stream import Stream

__all__ = ["Candidate", "Correction", "InputError", "Recognizer", "Result", "Settings", "Stream"]

# onnxruntime's official builds report usage to Microsoft unless this is set before they load.
os.environ["ORT_DISABLE_TELEMETRY"] = "1"

# Loaded on first use, so that the program can set up its process before numpy starts.
_HOMES = {
    "Candidate": "result",
    "Correction": "adaptation.corrections",
    "InputError": "errors",
    "Recognizer": "recognizer",
    "Result": "result",
    "Settings": "settings",
    "Stream": "streaming.stream",
}


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(importlib.import_module(f"{__name__}.{_HOMES[name]}"), name)


def __dir__() -> list[str]:
    return sorted({*globals(), *__all__})
