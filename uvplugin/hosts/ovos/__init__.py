"""OpenVoiceOS: its message bus, and the plugins for its listener and its core."""
