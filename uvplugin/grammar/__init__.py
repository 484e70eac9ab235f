"""Loads the intents files, and compiles them into a graph of phones."""
