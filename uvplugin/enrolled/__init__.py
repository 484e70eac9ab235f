"""Stores the takes of a recorded phrase, and trains a whole-word model on them."""
