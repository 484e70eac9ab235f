"""Check the intents, this machine's speed, the microphone, the hosts and calls for help."""

import argparse
import contextlib
import itertools
import json
import socket
import time
from collections.abc import Callable
from pathlib import Path

import numpy as np

from uvplugin import audio
from uvplugin.audio import SAMPLE_RATE, peak_db
from uvplugin.audio.files import read_audio
from uvplugin.audio.microphone import CHUNK_S, microphone_blocks, microphones
from uvplugin.cli.arguments import config_of
from uvplugin.cli.prompts import meter, show_meter
from uvplugin.config import Config
from uvplugin.config.direct import Url
from uvplugin.config.hosts import WyomingSettings
from uvplugin.errors import InputError
from uvplugin.grammar.intents import Intent
from uvplugin.grammar.references import unserved
from uvplugin.hosts.recipient import Recipient
from uvplugin.recognizer import Recognizer
from uvplugin.service.setup import recognizer_for
from uvplugin.util.health import Checkup, Status

SAMPLE = Path(audio.__file__).with_name("sample.opus")
MIN_HEADROOM = 3.0
FAINT_DB, SILENT_DB = -45.0, -100.0


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--seconds", type=float, default=3.0, metavar="S", help="to show the level for; default 3"
    )
    parser.add_argument(
        "--test-call", action="store_true", help="send everyone a call for help, marked as a test"
    )


def run(args: argparse.Namespace) -> int:
    from uvplugin.hosts.recipients import recipient_makers
    from uvplugin.service.call_checks import routes, send_test_call

    config = config_of(args)
    statuses = set()

    def check(name: str, findings: Checkup, failure: Status = "problem") -> None:
        for status, text in _guarded(findings, failure):
            statuses.add(status)
            line = {"check": name, "status": status, "text": text}
            print(json.dumps(line) if args.json else f"{status:<8}{name}: {text}", flush=True)

    intents: dict[str, Intent] = {}
    check("engine", _engine(config, intents))
    # A machine that only serves satellites, or whose host has the microphone, needs none.
    needs_none = (config.hosts.wyoming or config.hosts.ovos) and not config.microphone
    check("microphone", _microphone(config, args.seconds), "note" if needs_none else "problem")
    recipients: list[Recipient] = []
    for name, make in recipient_makers(config).items():
        check(name, _recipient(make, recipients))
    if url := config.heartbeat:
        check("heartbeat", _heartbeat(url))
    if intents:
        check("calls", routes(config, intents.values(), recipients))
    if args.test_call:
        check("test call", send_test_call(config))
    if wyoming := config.hosts.wyoming:
        check("wyoming", _wyoming(wyoming))
    return int("problem" in statuses)


def _guarded(findings: Checkup, failure: Status) -> Checkup:
    try:
        yield from findings
    except (InputError, OSError) as error:
        yield failure, str(error).removeprefix("microphone: ")


def _engine(config: Config, intents: dict[str, Intent]) -> Checkup:
    """Adds them to ``intents``."""
    recognizer = recognizer_for(config)
    intent_set = recognizer.engine.intent_set
    intents |= intent_set.intents
    yield "ok", f"{len(recognizer.intents)} intents"
    for note in intent_set.notes + unserved(intent_set, stock=True):
        yield "note", note
    headroom, slowest_s = _speed(recognizer)
    text = f"{headroom:.0f} times as fast as speech; a decision takes {1000 * slowest_s:.0f} ms"
    yield "ok" if headroom >= MIN_HEADROOM else "problem", text


def _speed(recognizer: Recognizer) -> tuple[float, float]:
    """On commands and other speech in turn, in the blocks that a microphone gives."""
    speech = read_audio(SAMPLE)
    samples = np.tile(np.concatenate([speech, speech[::-1]]), 3)
    recognizer.recognize(speech)
    stream, times_s = recognizer.stream(), []
    for block in np.array_split(samples, len(samples) // int(CHUNK_S * SAMPLE_RATE)):
        start = time.perf_counter()
        stream.accept(block)
        times_s.append(time.perf_counter() - start)
    return stream.time_s / sum(times_s), max(times_s)


def _microphone(config: Config, seconds: float) -> Checkup:
    for number, name in microphones():
        yield "ok", f"input {number} is {name!r}"
    loudest = SILENT_DB
    with contextlib.closing(microphone_blocks(config.microphone)) as blocks:
        show_meter("Say something.\n")
        for block in itertools.islice(blocks, max(1, round(min(seconds, 3600) / CHUNK_S))):
            loudest = max(loudest, peak_db(block))
            show_meter(f"\r{meter(block)}")
        show_meter("\n")
    if loudest <= SILENT_DB:
        yield "problem", "it gives only silence; is it muted?"
    elif FAINT_DB < loudest < -0.1:
        yield "ok", f"the loudest sound was {loudest:.0f} dB"
    else:
        cure = "raise" if loudest <= FAINT_DB else "lower"
        yield "note", f"the loudest sound was {loudest:.0f} dB; if that was speech, {cure} the gain"


def _recipient(make: Callable[[], Recipient], working: list[Recipient]) -> Checkup:
    """Adds it to ``working`` if it is."""
    yield "ok", (recipient := make()).check()
    working.append(recipient)


def _heartbeat(url: Url) -> Checkup:
    from uvplugin.service.watch import check_heartbeat

    yield "ok", check_heartbeat(url)


def _wyoming(settings: WyomingSettings) -> Checkup:
    try:
        from wyoming.event import Event, read_event, write_event

        from uvplugin.plugins.wyoming.server import listening_socket
    except ImportError as error:
        raise InputError.lacking("hosts.wyoming", "home-assistant") from error
    url, host, port, *_ = settings.uri
    local = {"0.0.0.0": "127.0.0.1", "::": "::1"}.get(host, host)
    try:
        connection = socket.create_connection((local, port), 2)
    except ConnectionRefusedError:
        listening_socket(settings).close()
        yield "note", f"`uvplugin serve` is not running; {url} is free for it"
        return
    with connection, connection.makefile("rwb") as file:
        info = None
        with contextlib.suppress(ConnectionError):
            write_event(Event("describe"), file)  # type: ignore[arg-type]
            info = read_event(file)  # type: ignore[arg-type]
    if info is None:
        yield "note", f"{url} is served, but not to this machine's own address"
    elif (programs := info.data.get("asr")) and programs[0].get("name") == "uvplugin":
        yield "ok", f"{url} answers: {programs[0]['description']}"
    else:
        yield "problem", f"{url} is another Wyoming service; choose another port"
