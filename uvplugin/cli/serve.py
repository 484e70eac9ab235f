"""Be the speech-to-text and intent service of Home Assistant's Assist, over Wyoming."""

import argparse
import dataclasses

from uvplugin.cli.arguments import UsageError, config_of
from uvplugin.cli.output import report
from uvplugin.config.address import Address, host_and_port
from uvplugin.config.hosts import WYOMING_URI, WyomingSettings
from uvplugin.errors import InputError


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--uri", help=f"where to listen; default: hosts.wyoming.uri, or {WYOMING_URI}"
    )


def run(args: argparse.Namespace) -> int:
    from uvplugin.cli.running import running

    config = config_of(args)
    try:
        from uvplugin.plugins.wyoming.server import Server, listening_socket
    except ImportError as error:
        raise InputError.lacking("serve", "home-assistant") from error

    settings = config.hosts.wyoming or WyomingSettings()
    if args.uri:
        try:
            settings = dataclasses.replace(settings, uri=Address.parse(args.uri, WYOMING_URI))
        except ValueError as error:
            raise UsageError(f"--uri: {error}") from error
    config = dataclasses.replace(config, hosts=dataclasses.replace(config.hosts, wyoming=settings))
    with listening_socket(settings) as listener, running(config, "satellites", args.json) as run:
        report(f"serving on tcp://{host_and_port(*listener.getsockname()[:2])}")
        Server(listener, settings, run.service).run()
    return run.status
