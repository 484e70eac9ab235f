"""Talks to the OpenVoiceOS message bus."""
