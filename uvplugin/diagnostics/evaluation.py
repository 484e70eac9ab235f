"""Reads labelled clips, and counts what the recogniser made of them."""

import csv
import json
from collections import Counter
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Literal

import numpy as np
from numpy.typing import NDArray

from uvplugin.acoustic.features import Vector
from uvplugin.decision.recognition import Check
from uvplugin.errors import InputError
from uvplugin.result import Result

Flags = NDArray[np.bool_]
Outcome = Literal["right", "wrong", "missed", "false_accept", "ignored"]


@dataclass(frozen=True)
class Clip:
    path: Path
    intent: str | None  # None: it must not be accepted
    slots: dict[str, Any]

    def outcome(self, accepted_intent: str | None, slots: dict[str, Any]) -> Outcome:
        if accepted_intent is None:
            return "missed" if self.intent else "ignored"
        if self.intent is None:
            return "false_accept"
        return "right" if (accepted_intent, slots) == (self.intent, self.slots) else "wrong"


@dataclass(frozen=True)
class Trial:
    clip: Clip
    result: Result
    check: Check

    @property
    def outcome(self) -> Outcome:
        return self.clip.outcome(self.result.intent, self.result.slots)

    @property
    def is_error(self) -> bool:
        return self.outcome not in ("right", "ignored")

    @property
    def is_first_right(self) -> bool:
        first = self.result.candidates[:1]
        return any(self.clip.outcome(one.intent, one.slots) == "right" for one in first)


@dataclass
class Tally:
    counts: Counter[Outcome] = field(default_factory=Counter)
    other_audio_s: float = 0.0

    def add(self, clip: Clip, outcome: Outcome, duration_s: float) -> None:
        self.counts[outcome] += 1
        if clip.intent is None:
            self.other_audio_s += duration_s

    def to_dict(self) -> dict[str, Any]:
        counts, hours = self.counts, self.other_audio_s / 3600
        return {
            "commands": counts["right"] + counts["wrong"] + counts["missed"],
            "right": counts["right"],
            "wrong": counts["wrong"],
            "missed": counts["missed"],
            "others": counts["false_accept"] + counts["ignored"],
            "false_accepts": counts["false_accept"],
            "false_accepts_per_hour": round(counts["false_accept"] / hours, 2) if hours else None,
        }

    def __str__(self) -> str:
        totals = self.to_dict()

        def share(key: str, whole: str) -> str:
            percent = f" ({totals[key] / totals[whole]:.1%})" if totals[whole] else ""
            return f"{totals[key]} {key.replace('_', ' ')}{percent}"

        commands = ", ".join(share(key, "commands") for key in ("right", "wrong", "missed"))
        rate = f", {totals['false_accepts_per_hour']} an hour" if self.other_audio_s else ""
        return (
            f"{totals['commands']} commands: {commands}\n"
            f"{totals['others']} other clips: {share('false_accepts', 'others')}{rate}"
        )


def trade_off(scores: Vector, is_right: Flags, is_command: Flags) -> tuple[Vector, Vector]:
    """The shares of commands missed and of other clips accepted, as the threshold falls.

    A command that is taken for another is a miss at every threshold.
    """
    order = np.argsort(-scores, kind="stable")
    is_last = np.append(scores[order][1:] != scores[order][:-1], True)
    hits, false = (np.append(0, np.cumsum(f[order])[is_last]) for f in (is_right, ~is_command))
    return 1 - hits / max(is_command.sum(), 1), false / max((~is_command).sum(), 1)


def read_manifest(path: Path) -> list[Clip]:
    """Tab-separated without quoting, with the columns ``file`` and ``intent``, and ``slots``."""
    try:
        lines = path.read_text("utf-8-sig").splitlines()
    except OSError as error:
        raise InputError.from_os_error(path, error) from error
    except UnicodeDecodeError as error:
        raise InputError(f"{path}: expected UTF-8 text") from error
    table = csv.reader(lines, delimiter="\t", quoting=csv.QUOTE_NONE)
    try:
        rows = [(table.line_num, [c.strip() for c in row]) for row in table if "".join(row).strip()]
    except csv.Error as error:
        raise InputError(f"{path}:{table.line_num}: {error}") from error
    header = [name.lower() for name in rows[0][1]] if rows else []
    if not {"file", "intent"} <= set(header) or len(rows) < 2:
        raise InputError(f"{path}:1: expected tab-separated columns 'file' and 'intent', then rows")
    clips = []
    for line, cells in rows[1:]:
        row = dict(zip(header, cells, strict=False))
        if not row.get("file") or any(cells[len(header) :]):
            raise InputError(f"{path}:{line}: expected a file, and at most {len(header)} cells")
        try:
            slots = json.loads(row.get("slots") or "{}")
        except ValueError:
            slots = None
        if not isinstance(slots, dict):
            raise InputError(f'{path}:{line}: expected slots as unquoted JSON, like {{"level": 5}}')
        clips.append(Clip(path.parent / row["file"], row.get("intent") or None, slots))
    return clips
