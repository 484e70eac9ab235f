"""Turns written words and numbers into pronunciations."""
