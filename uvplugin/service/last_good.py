"""Chooses a version of each intents file: the one on disk, or else the last that worked."""

import contextlib
import functools
import logging
import math
import time
from collections.abc import Callable, Collection, Sequence
from pathlib import Path
from typing import NamedTuple

from uvplugin.engine import Engine
from uvplugin.errors import ErrorCollector, InputError
from uvplugin.grammar.files import intents_files
from uvplugin.grammar.recordings import left_out, unusable_takes
from uvplugin.util.storage import read_state, state_file, write_state
from uvplugin.yaml_schema.node import Node
from uvplugin.yaml_schema.parse import parse_yaml, yaml_bytes

# How long a file that may be in mid-save keeps its last good version, if it:
SHORTENED_S = 0.25  # has lost its last lines, or is gone
CUT_S = 5.0  # is empty, or has shrunk and stops in mid-line

Versions = dict[Path, bytes]
Build = Callable[[list[Node], Collection[Path]], Engine]  # from files, and takes to do without

log = logging.getLogger(__name__)


class Loaded(NamedTuple):
    engine: Engine
    problems: list[str]
    without_takes: set[Path]
    again_at: float  # when a file that may be in mid-save is to be taken as it is


class LastGood:
    def __init__(self, paths: Sequence[Path]) -> None:
        self._paths = [path.absolute() for path in paths]
        self._file = state_file("intents", "\0".join(map(str, self._paths)))
        self._good: Versions = {}
        self._seen: dict[Path, tuple[bytes | None, float]] = {}
        self._parsed: dict[tuple[Path, bytes], Node] = {}
        with contextlib.suppress(ValueError, AttributeError):
            stored = read_state(self._file)
            self._good = {Path(path): text.encode("latin-1") for path, text in stored.items()}

    def load(self, build: Build) -> Loaded:
        problems: list[str] = []
        versions, again_at = self._on_disk(problems)
        without_takes: set[Path] = set()
        blamed: set[Path] = set()
        attempt = functools.partial(self._attempt, build, without_takes)
        while isinstance(outcome := attempt(versions), InputError):
            if new := unusable_takes(outcome, without_takes):
                without_takes.update(new)
                problems += map(left_out, new.values())
                continue
            culprit = self._culprit(outcome, versions, blamed, attempt)
            said = "; ".join(str(one) for one in outcome.each if one.path == outcome.path)
            blamed.add(culprit)
            if culprit in self._good and versions.get(culprit) != self._good[culprit]:
                versions[culprit] = self._good[culprit]
                problems.append(f"{said} (the last good {culprit.name} stays in force)")
            else:
                del versions[culprit]
                problems.append(f"{said} ({culprit.name} is left out)")
        self._parsed = {key: self._parsed[key] for key in versions.items()}
        self._keep({path: self._good[path] for path in blamed & self._good.keys()} | versions)
        return Loaded(outcome, problems, without_takes, again_at)

    def _on_disk(self, problems: list[str]) -> tuple[Versions, float]:
        """Reads each file, or its last good version if it is unreadable, empty or in mid-save."""
        versions: Versions = {}
        for path in intents_files(self._paths):
            try:
                versions[path] = yaml_bytes(path)
            except InputError as error:
                versions |= {p: data for p, data in self._good.items() if p.is_relative_to(path)}
                problems.append(str(error))
        seen, self._seen, again_at = self._seen, {}, math.inf
        for path, good in self._good.items():
            if (data := versions.get(path)) == good:
                continue
            since = seen[path][1] if path in seen and seen[path][0] == data else time.monotonic()
            self._seen[path] = data, since
            if time.monotonic() < (until := since + _hold_s(good, data)):
                versions[path], again_at = good, min(again_at, until)
            elif data == b"":  # as a power cut leaves it
                versions[path] = good
                problems.append(f"{path}: empty; its commands stay in force until it is deleted")
        return versions, again_at

    def _attempt(
        self, build: Build, without_takes: Collection[Path], versions: Versions
    ) -> Engine | InputError:
        try:
            for key in versions.items():
                if key not in self._parsed:
                    root = parse_yaml(*key, errors := ErrorCollector())
                    errors.raise_if_any()
                    self._parsed[key] = root
            return build([self._parsed[key] for key in versions.items()], without_takes)
        except InputError as error:
            return error

    def _culprit(
        self,
        error: InputError,
        versions: Versions,
        blamed: set[Path],
        attempt: Callable[[Versions], Engine | InputError],
    ) -> Path:
        """Finds the file to blame: an error may show in one and come from a change to another."""
        unblamed = (path for path in versions | self._good if path not in blamed)
        changed = [path for path in unblamed if versions.get(path) != self._good.get(path)]
        if error.path in changed:
            return error.path
        for path in changed:
            undone = {p: data for p, data in versions.items() if p != path}
            undone |= {path: self._good[path]} if path in self._good else {}
            if str(error.each[0]) not in str(attempt(undone)):
                return path
        if error.path not in versions:
            raise error
        return error.path

    def _keep(self, good: Versions) -> None:
        if good != self._good:
            self._good = good
            texts = {str(path): data.decode("latin-1") for path, data in good.items()}
            try:
                write_state(self._file, texts)
            except InputError as error:
                log.warning("%s; the last good intents will not outlast a restart", error)


def _hold_s(good: bytes, data: bytes | None) -> float:
    if data is None:
        return SHORTENED_S
    if not data or (len(data) < len(good) and good.endswith(b"\n") and not data.endswith(b"\n")):
        return CUT_S
    return SHORTENED_S if good.startswith(data) else 0.0
