"""Offline voice commands that are verified before they act."""

from uvplugin.corrections import Correction
from uvplugin.errors import InputError
from uvplugin.recognizer import Recognizer
from uvplugin.result import Candidate, Result
from uvplugin.settings import Settings
from uvplugin.stream import Stream

__all__ = ["Candidate", "Correction", "InputError", "Recognizer", "Result", "Settings", "Stream"]
