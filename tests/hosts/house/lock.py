from homeassistant.components.lock import LockEntity

from . import Device


async def async_setup_entry(hass, entry, add):
    add([Lock("lock.computer", "Computer", "Hall"), Lock("lock.front", "Front Door", "Hall")])


class Lock(Device, LockEntity):
    _attr_is_locked = True

    async def async_lock(self, **options):
        self._attr_is_locked = True
        self.async_write_ha_state()

    async def async_unlock(self, **options):
        self._attr_is_locked = False
        self.async_write_ha_state()
