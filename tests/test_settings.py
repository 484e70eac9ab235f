"""Settings check their limits."""

import pytest

from uvplugin import Settings


@pytest.mark.parametrize("bad", [{"false_accepts_per_hour": 0}, {"pause_seconds": 9}])
def test_settings_outside_their_limits_are_refused(bad):
    with pytest.raises(ValueError, match="expected more than 0"):
        Settings(**bad)
