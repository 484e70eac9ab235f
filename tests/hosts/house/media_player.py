from homeassistant.components.media_player import MediaPlayerEntity, MediaPlayerEntityFeature

from . import Device


async def async_setup_entry(hass, entry, add):
    add([Player("media_player.hall", "Loudspeaker", "Hall")])


class Player(Device, MediaPlayerEntity):
    _attr_supported_features = MediaPlayerEntityFeature.PLAY_MEDIA
    _attr_state = "idle"

    async def async_play_media(self, media_type, media_id, **options):
        self.hass.bus.async_fire("house_played", {"media": media_id})
