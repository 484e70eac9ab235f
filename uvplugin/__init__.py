"""Offline voice commands that are verified before they act."""

import importlib
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from uvplugin.corrections import Correction
    from uvplugin.errors import InputError
    from uvplugin.recognizer import Recognizer
    from uvplugin.result import Candidate, Result
    from uvplugin.settings import Settings
    from uvplugin.stream import Stream

__all__ = ["Candidate", "Correction", "InputError", "Recognizer", "Result", "Settings", "Stream"]

# Loaded on first use, so that the program can set up its process before numpy starts.
_MODULES = ("errors", "result", "settings", "corrections", "stream", "recognizer")


def __getattr__(name: str) -> Any:
    if name not in __all__:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    modules = (importlib.import_module(f"{__name__}.{module}") for module in _MODULES)
    return next(getattr(module, name) for module in modules if hasattr(module, name))


def __dir__() -> list[str]:
    return sorted({*globals(), *__all__})
