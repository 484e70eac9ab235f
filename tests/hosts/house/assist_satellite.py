"""Satellites that hear the file named in a `house_hear` event, and tell what they say."""

from pathlib import Path

from homeassistant.components.assist_pipeline import PipelineStage
from homeassistant.components.assist_satellite import (
    AssistSatelliteEntity,
    AssistSatelliteEntityFeature,
)

from . import Device


async def async_setup_entry(hass, entry, add):
    kitchen = Satellite("assist_satellite.kitchen", "Kitchen satellite", "Kitchen")
    kitchen._attr_supported_features |= AssistSatelliteEntityFeature.START_CONVERSATION
    add([kitchen, Satellite("assist_satellite.bedroom", "Bedroom satellite", "Bedroom")])


class Satellite(Device, AssistSatelliteEntity):
    _attr_supported_features = AssistSatelliteEntityFeature.ANNOUNCE

    async def async_added_to_hass(self):
        await super().async_added_to_hass()
        self.hass.bus.async_listen("house_hear", self._hear)

    async def _hear(self, event):
        if event.data["satellite"] == self.entity_id:
            pcm = await self.hass.async_add_executor_job(Path(event.data["file"]).read_bytes)

            async def chunks():
                for start in range(0, len(pcm), 1024):
                    yield pcm[start : start + 1024]

            await self.async_accept_pipeline_from_satellite(
                chunks(), end_stage=PipelineStage.INTENT
            )

    def on_pipeline_event(self, event):
        self.hass.bus.async_fire("house_run", {"type": event.type, "data": event.data})

    async def async_announce(self, announcement):
        self.hass.bus.async_fire("house_said", {"text": announcement.message, "listens": False})

    async def async_start_conversation(self, announcement):
        self.hass.bus.async_fire("house_said", {"text": announcement.message, "listens": True})

    def async_get_configuration(self):
        raise NotImplementedError

    async def async_set_configuration(self, config):
        raise NotImplementedError
