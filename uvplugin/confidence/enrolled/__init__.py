"""Gives the odds that a segment holds one of the phrases that the user recorded."""
