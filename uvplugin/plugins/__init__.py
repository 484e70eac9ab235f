"""Lets a host that has its own microphone use the recogniser."""
