"""The last good intents are never read back damaged."""

import json

import pytest

from tests.helpers import flipping, write_intents
from uvplugin.service.last_good import LastGood
from uvplugin.service.reloading import ReloadingRecognizer
from uvplugin.util.health import Health

pytestmark = pytest.mark.usefixtures("own_folders")


def test_a_flipped_bit_never_changes_the_last_good_intents(tmp_path):
    path = write_intents(tmp_path, ["lock the door"])
    ReloadingRecognizer([path], None, Health()).close()
    [kept], good = tmp_path.glob("state/*/*.json"), {path: path.read_bytes()}
    assert LastGood([path])._good == good
    assert all(LastGood([path])._good in ({}, good) for _ in flipping(kept))
    ReloadingRecognizer([path], None, Health()).close()
    assert LastGood([path])._good == good
    kept.write_text(json.dumps({str(path): path.read_text()}))  # without a checksum
    assert LastGood([path])._good == good
