"""Builds a recogniser from the configuration."""

from uvplugin.config import Config
from uvplugin.grammar.loader import Assist
from uvplugin.recognizer import Recognizer


def assist_for(config: Config) -> Assist | None:
    """Fetches Home Assistant's names, or else uses the last known ones."""
    if settings := config.hosts.home_assistant:
        from uvplugin.hosts.home_assistant.names import current_home

        return Assist(current_home(settings), settings.stock_sentences)
    return Assist() if config.hosts.wyoming else None


def recognizer_for(config: Config, logs_notes: bool = True) -> Recognizer:
    return Recognizer(
        config.intents,
        config.model,
        area=config.area,
        settings=config.settings,
        assist=assist_for(config),
        logs_notes=logs_notes,
    )
