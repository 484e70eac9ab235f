"""Runs the stages on audio as it arrives, and decides when an utterance is over."""
