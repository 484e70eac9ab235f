"""Fills in ``{slot}`` in a URL, a header or an argument."""

import json
import re
from collections.abc import Callable, Mapping
from typing import Any

_PLACEHOLDER = re.compile(r"\{(\{\w+\})\}|\{(\w+)\}")  # doubled braces stand for single ones


def has_placeholder(template: str) -> bool:
    return any(match[2] for match in _PLACEHOLDER.finditer(template))


def filled(template: str, values: Mapping[str, Any], escape: Callable[[str], str] = str) -> str:
    """Substitutes once, so a value is never read as a template. A missing slot is empty."""

    def text(match: re.Match[str]) -> str:
        value = values.get(match[2], "")
        return match[1] or escape(value if isinstance(value, str) else json.dumps(value))

    return _PLACEHOLDER.sub(text, template)
