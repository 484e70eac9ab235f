"""The API of Home Assistant: its names in, events and intents out."""
