"""An integration for the real Home Assistant: pretend devices, in place of hardware."""

PLATFORMS = ["tts", "light", "lock", "media_player", "assist_satellite"]


async def async_setup_entry(hass, entry):
    await hass.config_entries.async_forward_entry_setups(entry, PLATFORMS)
    return True


class Device:
    _attr_should_poll = False
    _attr_has_entity_name = True
    _attr_name = None

    def __init__(self, entity_id, name, area):
        super().__init__()
        self.entity_id = self._attr_unique_id = entity_id
        self._attr_device_info = {"identifiers": {("house", entity_id)}, "name": name}
        if area:
            self._attr_device_info["suggested_area"] = area
