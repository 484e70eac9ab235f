"""A damaged entry of the cache is a miss."""

import numpy as np
import pytest

from tests.helpers import flipping
from uvplugin.util.cache import Cache

pytestmark = pytest.mark.usefixtures("own_folders")


def test_any_flipped_bit_in_the_cache_is_a_miss(tmp_path):
    cache = Cache("test", 1)
    cache.write(b"key", {"a": np.arange(30, dtype=np.uint8)})
    assert cache.read(b"key", ["a"])[0].tolist() == list(range(30))
    [path] = tmp_path.rglob("*.npz")
    assert {cache.read(b"key", ["a"]) is None for _ in flipping(path)} == {True}
