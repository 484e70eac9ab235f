"""Reloads a recogniser when its files change, and outlives mistakes in them."""

import logging
import math
import os
import threading
import time
from collections.abc import Collection, Iterable, Iterator, Sequence
from pathlib import Path

from uvplugin.engine import Engine
from uvplugin.grammar.files import intents_files
from uvplugin.grammar.loader import Assist, no_commands, read_intents
from uvplugin.grammar.recordings import voice_folder
from uvplugin.recognizer import Recognizer
from uvplugin.service.last_good import LastGood
from uvplugin.settings import Settings
from uvplugin.util.health import Health
from uvplugin.yaml_schema.node import Node

POLL_S, SETTLING_S = 0.25, 0.12  # a change is read once it has stood for the second

Stamps = dict[Path, tuple[int, ...] | None]

log = logging.getLogger(__name__)


class ReloadingRecognizer(Recognizer):
    """Raises InputError only if no command at all can be loaded."""

    def __init__(
        self,
        intents: Sequence[Path],
        model: Path | None,
        health: Health,
        area: str | None = None,
        assist: Assist | None = None,
        settings: Settings | None = None,
        may_be_empty: bool = False,
    ) -> None:
        self._health = health
        self._last_good = LastGood(intents)
        self._stamps = _stamps(_sources(intents))
        self._again_at = math.inf
        self._is_renamed = False
        self._closed = threading.Event()
        super().__init__(intents, model, area=area, settings=settings, assist=assist)
        if not (self.engine.intent_set.blocks or may_be_empty):
            raise no_commands(intents)
        threading.Thread(target=self._watch, daemon=True).start()

    def set_assist(self, assist: Assist) -> None:
        if assist != self._assist:
            self._assist, self._is_renamed = assist, True

    def close(self) -> None:
        self._closed.set()
        with self._changing:  # the interpreter must not exit under a network that is running
            pass

    def _load(self) -> Engine:
        engine, problems, without_takes, self._again_at = self._last_good.load(self._build)
        self._health.set("intents", "; ".join(problems) or None)
        recordings = [recording for _, recording in engine.intent_set.recorded_meanings()]
        takes = {*without_takes, *(take for recording in recordings for take in recording.takes)}
        self._stamps = _stamps({*takes, *(take.parent for take in takes)}) | self._stamps
        return engine

    def _build(self, files: list[Node], without_takes: Collection[Path]) -> Engine:
        return self._engine_of(read_intents(files, self._assist, without_takes))

    def _adapted(self, engine: Engine) -> tuple[Engine, list[str]]:
        """Health has the notes instead."""
        engine, notes = super()._adapted(engine)
        self._health.set("corrections", "; ".join(notes) or None)
        return engine, []

    def _watch(self) -> None:
        """Polling also sees network shares, container mounts and links, where notices do not."""
        while not self._closed.wait(POLL_S):
            now = _stamps(self._stamps)
            is_due = self._is_renamed or now != self._stamps or time.monotonic() > self._again_at
            if is_due and not self._closed.wait(SETTLING_S) and now == _stamps(now):
                self.refresh()

    def refresh(self) -> None:
        """Reloads, and reports any trouble as health."""
        try:
            with self._changing:
                self._is_renamed, self._again_at = False, math.inf
                kept = _stamps([path for path, stamp in self._stamps.items() if stamp])
                self._stamps = kept | _stamps(_sources(self._paths))
                self.reload()
        except Exception as error:  # whatever went wrong, the next save must still be seen
            self._health.set("intents", f"{error}; the earlier intents stay in force")
        else:
            if self._again_at == math.inf:
                log.info("loaded %d intents", len(self.intents))


def _sources(intents: Sequence[Path]) -> Iterator[Path]:
    """The files, and the folders whose times tell of new ones."""
    yield from intents_files(intents)
    for path in (*intents, *map(voice_folder, intents)):
        yield path
        for folder, inner, _ in os.walk(path):
            inner[:] = [name for name in inner if not name.startswith(".")]
            yield Path(folder)


def _stamps(paths: Iterable[Path]) -> Stamps:
    return {path: _stamp(path) for path in paths}


def _stamp(path: Path) -> tuple[int, ...] | None:
    try:
        found = path.stat()
    except OSError:
        return None
    return found.st_mtime_ns, found.st_ctime_ns, found.st_size, found.st_ino
