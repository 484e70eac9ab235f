"""Runs a service in a process of its own, from its start to SIGTERM."""

import contextlib
import gc
import json
import logging
import signal
import sys
import threading
from collections.abc import Iterator
from dataclasses import dataclass

from uvplugin.cli.output import describe, report
from uvplugin.config import Config
from uvplugin.hosts.direct.output import Output
from uvplugin.hosts.message import Message
from uvplugin.service.service import Service, Source

# A decision gives up the interpreter's lock hundreds of times. While a reload compiles in another
# thread, it waits this long to get it back each time.
SWITCH_S = 0.0005
GC_THRESHOLD = 700  # Python's own again, as a service runs for months


@dataclass
class Run:
    service: Service
    status: int = 0


@contextlib.contextmanager
def running(config: Config, source: Source, as_json: bool) -> Iterator[Run]:
    logging.getLogger("uvplugin").setLevel(logging.INFO)
    sys.setswitchinterval(SWITCH_S)
    signal.signal(signal.SIGTERM, lambda *_: sys.exit(0))
    run = Run(service := Service(config, source, output=Output(_json if as_json else _text)))
    # From a thread, as the signal may come while this one holds the event's lock.
    signal.signal(signal.SIGTERM, lambda *_: threading.Thread(target=service.stopping.set).start())
    gc.set_threshold(GC_THRESHOLD)
    try:
        service.start()
        yield run
    finally:
        was_stopped = service.stopping.is_set()
        if (n_lost := service.close()) and not was_stopped:
            report(f"{n_lost} of the accepted commands could not be delivered")
            run.status = 1


def _json(message: Message) -> str:
    return json.dumps(message.result.to_dict() | message.call_fields, allow_nan=False)


def _text(message: Message) -> str:
    line = describe(message.result)
    if call := message.call:
        line += f" in {call.room}{', unconfirmed' * call.doubtful}{', a test' * call.test}"
    return line
