"""Reads names from Home Assistant's API, and sends it events and intents."""
