"""Time every feature through every interface, and say which targets are met."""

import argparse
import os
import socket
import tempfile
from pathlib import Path

from threadpoolctl import threadpool_limits

from benchmarks.report import print_table
from benchmarks.speed import commands, kernels, library, listening, ovos, peer, scaling, wyoming
from benchmarks.speed.bench import Bench

PARTS = {
    "peer": peer.beside_sphinx,
    "mfcc": kernels.mfcc,
    "viterbi": kernels.viterbi,
    "python": library.features,
    "commands": commands.each,
    "limits": commands.refusals,
    "satellites": wyoming.satellites,
    "changes": wyoming.changes,
    "ovos": ovos.plugins,
    "quiet": listening.quiet_room,
    "hours": listening.hours,
    "names": scaling.names,
    "length": scaling.length,
    "cores": scaling.cores,
}


def main() -> None:
    parser = argparse.ArgumentParser("python -m benchmarks.speed", description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--parts", nargs="+", choices=PARTS, default=list(PARTS))
    parser.add_argument("--scale", type=float, default=1, help="of the larger inputs; default 1")
    parser.add_argument("--seed", type=int, default=0, help="draws other clips and names")
    args = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder, socket.socket() as absent, threadpool_limits(1):
        for kind in ("cache", "config", "data", "state"):
            os.environ[f"XDG_{kind.upper()}_HOME"] = f"{folder}/{kind}"
        os.environ.pop("PYTHONDONTWRITEBYTECODE", None)  # an installed program has its bytecode
        absent.bind(("127.0.0.1", 0))
        bench = Bench(args.data.resolve(), Path(folder), absent, args.scale, args.seed)
        for part in args.parts:
            PARTS[part](bench)
        print_table(["Measure", "Target", "Measured", "Met"], bench.targets)


if __name__ == "__main__":
    main()
