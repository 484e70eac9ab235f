"""Stored files through power cuts, kills and flipped bits."""

import errno
import os
import signal
import stat
import subprocess
import sys

import numpy as np
import pytest

from tests.helpers import flipping
from uvplugin import InputError
from uvplugin.util import storage
from uvplugin.util.storage import delete, read_arrays, write_whole

pytestmark = pytest.mark.usefixtures("own_folders")


def test_names_reach_the_disk_with_their_folders(tmp_path, monkeypatch):
    path, synced = tmp_path / "a" / "b" / "call", []
    monkeypatch.setattr(os, "fsync", lambda fd: synced.append((os.fstat(fd).st_ino, path.exists())))
    write_whole(path, b"help")
    top, a, b, file = (one.stat().st_ino for one in (tmp_path, tmp_path / "a", path.parent, path))
    assert synced == [(a, False), (top, False), (file, False), (b, True)]
    delete(path)
    delete(path)
    assert synced[4:] == [(b, False)]


def test_a_folder_that_cannot_be_synced_is_no_error_but_a_full_disk_is(tmp_path, monkeypatch):
    def fsync(descriptor):
        if stat.S_ISDIR(os.fstat(descriptor).st_mode):
            raise OSError(code, os.strerror(code))

    monkeypatch.setattr(os, "fsync", fsync)
    code = errno.EINVAL
    write_whole(path := tmp_path / "call", b"help")
    assert path.read_bytes() == b"help"
    code = errno.ENOSPC
    for change in (lambda: write_whole(path, b"again"), lambda: delete(path)):
        with pytest.raises(InputError, match="No space"):
            change()


def test_the_next_write_removes_what_a_killed_one_left(tmp_path):
    script = (
        "import os, sys, pathlib; from uvplugin.util.storage import write_whole;"
        "os.fsync = lambda _: os.kill(os.getpid(), 9); write_whole(pathlib.Path(sys.argv[1]), b'a')"
    )
    done = subprocess.run([sys.executable, "-c", script, tmp_path / "a"])
    assert (done.returncode, len(list(tmp_path.glob(".*.part")))) == (-signal.SIGKILL, 1)
    (tmp_path / ".download.part").touch()
    write_whole(tmp_path / "b", b"b")
    assert sorted(path.name for path in tmp_path.iterdir()) == [".download.part", "b"]


def test_a_write_and_a_tidying_do_not_stop_each_other(tmp_path, monkeypatch):
    with storage.tidying(tmp_path):
        write_whole(tmp_path / "a", b"a")
    monkeypatch.setattr(os, "fsync", lambda _: storage.remove_unfinished(tmp_path))
    write_whole(tmp_path / "b", b"b")
    assert [(tmp_path / name).read_text() for name in "ab"] == ["a", "b"]


def test_a_flipped_bit_in_a_model_is_at_worst_a_message(tmp_path):
    np.savez(path := tmp_path / "model.npz", a=np.arange(3))
    named = set()
    for _ in flipping(path):
        try:
            read_arrays(path, ["a"])
        except InputError as error:
            named.add(str(error).partition(": ")[0])
    assert named == {str(path)}
