"""Stores the user's corrections, and adapts the odds to them."""
