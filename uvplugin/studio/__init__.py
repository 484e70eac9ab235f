"""Serves a local page for those who look after someone's commands. See docs/studio.md."""
