"""The fixtures of the tests against real hosts."""

import ctypes
import shutil
import subprocess
import sys

import pytest

from tests.helpers import lacking
from tests.support.fixtures import folder, home, real, web

__all__ = ["folder", "home", "real", "web"]

CLONE_NEWNET = 0x4000_0000


@pytest.fixture(scope="session")
def loopback_only():
    """From here on, the tests and their programs have a network of their own, with no way out.

    The real hosts have public servers among their defaults, and may listen on every interface.
    """
    if sys.platform != "linux" or not shutil.which("ip") or ctypes.CDLL(None).unshare(CLONE_NEWNET):
        lacking("root and iproute2 on Linux, for a network namespace")
    subprocess.run(["ip", "link", "set", "lo", "up"], check=True)
