"""Serves speech-to-text, wake phrases and intents over Wyoming."""
