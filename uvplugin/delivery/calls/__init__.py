"""Keeps calls for help on disk, and sends them until they have reached someone."""
