"""Starts Home Assistant without its discovery and cloud, under its own Python: FOLDER PORT."""

import asyncio
import logging
import sys
from datetime import timedelta
from pathlib import Path

from homeassistant import bootstrap, config_entries, core, loader
from homeassistant.components import config
from homeassistant.components.network import util
from homeassistant.core_config import async_process_ha_core_config
from homeassistant.setup import async_setup_component

# As in the manual.
MESSAGE = "{{ 'Test call' if test else 'Call' }} for help from {{ room }}"


async def main(folder, port):
    util.async_get_source_ip = lambda target: "127.0.0.1"  # it would look for a route outside
    hass = core.HomeAssistant(folder)
    loader.async_setup(hass)
    hass.config.skip_pip = True
    settings = {
        "http": {"server_host": ["127.0.0.1"], "server_port": port},
        "ffmpeg": {"ffmpeg_bin": "true"},
        "intent_script": {
            "CallForHelp": {
                "action": [
                    {"event": "house_help"},
                    {"event": "house_told", "event_data": {"message": MESSAGE}},
                ]
            },
            "Slow": {"action": [{"delay": 4}, {"event": "house_slow"}]},
        },
    }
    hass.config_entries = config_entries.ConfigEntries(hass, settings)
    await bootstrap.async_load_base_functionality(hass)
    for name in ("homeassistant", "persistent_notification"):
        assert await async_setup_component(hass, name, settings), name
    await async_process_ha_core_config(hass, {"internal_url": f"http://127.0.0.1:{port}"})
    for name in (
        "network",
        "http",
        "auth",
        "websocket_api",
        "api",
        "intent_script",
        "wyoming",
        "house",
    ):
        assert await async_setup_component(hass, name, settings), name
    for section in (
        "area_registry",
        "device_registry",
        "entity_registry",
        "floor_registry",
        "config_entries",
    ):
        getattr(config, section).async_setup(hass)  # the whole of `config` needs the frontend
    if not (token := Path(folder, "token")).exists():
        await hass.config_entries.flow.async_init("house", context={"source": "user"})
        user = await hass.auth.async_create_user("test", group_ids=["system-admin"])
        refresh = await hass.auth.async_create_refresh_token(
            user,
            client_name="test",
            token_type="long_lived_access_token",
            access_token_expiration=timedelta(days=1),
        )
        token.write_text(hass.auth.async_create_access_token(refresh))
    await hass.async_run()


logging.basicConfig(level=logging.WARNING)
asyncio.run(main(sys.argv[1], int(sys.argv[2])))
