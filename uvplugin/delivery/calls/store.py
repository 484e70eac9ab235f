"""Stores unfinished calls for help, one JSON file each. docs/calls.md has the format."""

import contextlib
import dataclasses
import json
import os
import time
from collections.abc import Callable
from concurrent.futures import Future
from dataclasses import dataclass, field
from pathlib import Path

from uvplugin.errors import InputError
from uvplugin.result import Candidate, Result
from uvplugin.util.background import Worker, is_done
from uvplugin.util.health import Health
from uvplugin.util.storage import delete, state_file, try_lock, write_whole

CALL_VERSION = 1
LATEST_TIME = 1e10  # a later one cannot be written as a date everywhere
PATIENCE_S = 0.5  # a disk that takes longer holds up no call
LAST_WRITE_S = 5.0
RESERVE_BYTES = 128 * 1024


@dataclass
class StoredCall:
    id: str
    time: float
    room: str
    result: Result
    device: str | None = None  # where to tell the caller
    confirmed: bool = False
    doubtful: bool = False
    test: bool = False
    delivered: dict[str, int] = field(default_factory=dict)  # who has it, and which repeat

    @classmethod
    def of_test(cls, call_id: str, room: str, intent: str) -> "StoredCall":
        result = Result(decision="accept", intent=intent, text="this is a test", confidence=1.0)
        return cls(call_id, time.time(), room, result, test=True)


def calls_folder(owner: Path) -> Path:
    """Each configuration has its own folder, because it decides where the calls go."""
    return state_file("calls", str(owner.resolve())).with_suffix("")


class CallStore:
    """Writes in a thread of its own, and reports failures as health.

    A process locks the calls that it is sending, so that a second one leaves them alone.
    """

    def __init__(self, folder: Path, health: Health) -> None:
        self.folder = folder
        self.has_failed = False
        self._reserve = folder / ".reserve"
        self._health = health
        self._worker = Worker()
        self._locks: dict[str, int] = {}

    def save(self, call: StoredCall) -> Future[None]:
        data = json.dumps({"version": CALL_VERSION} | dataclasses.asdict(call), indent=1).encode()

        def write() -> None:
            self.folder.mkdir(0o700, parents=True, exist_ok=True)
            self._lock(call.id)
            write_whole(self._path(call.id), data)

        def save() -> None:
            try:
                write()
            except (OSError, InputError):  # the disk is full, perhaps
                self._reserve.unlink(missing_ok=True)
                write()
            self.has_failed = False
            self._health.set("call_store", None)

        return self._submit(save)

    def reserve_space(self) -> None:
        """Writes a spare file, which is deleted to make room for a call if the disk fills."""

        def reserve() -> None:
            with contextlib.suppress(OSError, InputError):
                if not self._reserve.exists():
                    self.folder.mkdir(0o700, parents=True, exist_ok=True)
                    write_whole(self._reserve, os.urandom(RESERVE_BYTES))  # it cannot be compressed

        self._worker.submit(reserve)

    def remove(self, name: str) -> None:
        def remove() -> None:
            delete(self._path(name))
            self._unlock(name)

        self._submit(remove)
        self.reserve_space()

    def load(self) -> tuple[list[StoredCall], list[str]]:
        """Returns the calls that no running process holds, oldest first, and any problems."""
        calls, problems = [], []
        for path in self.folder.glob("[!.]*.json"):
            with contextlib.suppress(OSError):  # a disk that cannot be written can still be read
                if not self._lock(path.stem):
                    continue
            try:
                calls.append(_read(path))
            except FileNotFoundError:  # its process has just finished it
                self._unlock(path.stem)
            except (OSError, ValueError) as error:
                problems.append(f"{path}: {error}")
                with contextlib.suppress(OSError):
                    path.replace(path.with_suffix(".unread"))
                self._unlock(path.stem)
        return sorted(calls, key=lambda call: call.time), problems

    def close(self) -> None:
        is_done(self._submit(self._release), LAST_WRITE_S)

    def _submit(self, job: Callable[[], None]) -> Future[None]:
        def guarded() -> None:
            try:
                job()
            except (OSError, InputError) as error:
                self.has_failed = True
                self._health.set("call_store", f"a call would not outlast a restart: {error}")
                raise

        return self._worker.submit(guarded)

    def _path(self, name: str) -> Path:
        return self.folder / f"{name}.json"

    def _lock(self, name: str) -> bool:
        if name not in self._locks:
            descriptor = os.open(self.folder / f".{name}.lock", os.O_CREAT | os.O_RDWR, 0o600)
            if not try_lock(descriptor, alone=True):
                os.close(descriptor)
                return False
            self._locks[name] = descriptor
        return True

    def _unlock(self, name: str) -> None:
        if (descriptor := self._locks.pop(name, None)) is not None:
            with contextlib.suppress(OSError):
                os.close(descriptor)
                (self.folder / f".{name}.lock").unlink()

    def _release(self) -> None:
        for name in list(self._locks):
            self._unlock(name)


def _read(path: Path) -> StoredCall:
    match json.loads(path.read_bytes()):
        case {"version": int(version)} if version > CALL_VERSION:
            raise ValueError(f"written by a later uvplugin; expected version {CALL_VERSION}")
        case {
            "version": 1,
            "time": int() | float() as time,
            "room": str(room),
            "result": {"intent": str(), "slots": dict(), "text": str()} as result,
            "device": str() | None as device,
            "confirmed": bool(confirmed),
            "doubtful": bool(doubtful),
            "test": bool(test),
            "delivered": dict(delivered),
        } if 0 <= time < LATEST_TIME and all(type(n) is int for n in delivered.values()):
            with contextlib.suppress(TypeError):
                candidates = tuple(Candidate(**one) for one in result.get("candidates", ()))
                found = Result(**{"decision": "accept"} | result | {"candidates": candidates})
                return StoredCall(
                    path.stem, time, room, found, device, confirmed, doubtful, test, delivered
                )
    raise ValueError("damaged; expected a call as docs/calls.md describes")
