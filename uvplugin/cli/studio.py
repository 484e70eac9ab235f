"""Serve a local page: live decisions, corrections, own-voice commands and an editor."""

import argparse
import contextlib
import json
import secrets
import signal
import socket
import sys

from uvplugin.cli.arguments import UsageError, add_input, config_of
from uvplugin.config.address import host_and_port
from uvplugin.errors import InputError

PORT = 10380
MAX_ANSWER_BYTES = 1 << 25  # up to here waitress keeps an answer, and so a clip, off the disk


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--host", default="127.0.0.1", help="default: this machine only")
    parser.add_argument("--port", type=int, default=PORT, help=f"default {PORT}; 0 for any")
    add_input(parser)


def run(args: argparse.Namespace) -> int:
    import waitress

    from uvplugin.studio.app import make_app
    from uvplugin.studio.studio import Studio

    config = config_of(args)
    if not 0 <= args.port < 65536:
        raise UsageError("expected a --port from 0 to 65535")
    family = socket.AF_INET6 if ":" in args.host else socket.AF_INET
    try:
        listener = socket.create_server((args.host, args.port), family=family)
    except OSError as error:
        raise InputError.from_os_error(host_and_port(args.host, args.port), error) from error
    signal.signal(signal.SIGTERM, lambda *_: sys.exit(0))
    with listener, contextlib.closing(Studio(config, args.input)) as studio:
        token = secrets.token_urlsafe(24)
        url = f"http://{host_and_port(args.host, listener.getsockname()[1])}/#{token}"
        print(json.dumps({"url": url}) if args.json else f"Open {url}", flush=True)
        waitress.serve(
            make_app(studio, token),
            sockets=[listener],
            threads=8,
            outbuf_overflow=MAX_ANSWER_BYTES,
            max_request_body_size=MAX_ANSWER_BYTES,
            _quiet=True,
        )
    return 0
