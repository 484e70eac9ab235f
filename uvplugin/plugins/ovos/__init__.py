"""Provides the plugins that OpenVoiceOS loads into its listener and its core."""
