from homeassistant.components.light import ColorMode, LightEntity

from . import Device


async def async_setup_entry(hass, entry, add):
    add(
        [
            Light("light.mirror", "Smart Mirror", "Hall"),
            Light("light.kitchen", "Alexa", "Kitchen"),
            Light("light.bedroom", "Alexa", "Bedroom"),
        ]
    )


class Light(Device, LightEntity):
    _attr_color_mode = ColorMode.BRIGHTNESS
    _attr_supported_color_modes = frozenset([ColorMode.BRIGHTNESS])
    _attr_is_on = False

    async def async_turn_on(self, **options):
        self._attr_is_on, self._attr_brightness = True, options.get("brightness", 255)
        self.async_write_ha_state()

    async def async_turn_off(self, **options):
        self._attr_is_on = False
        self.async_write_ha_state()
