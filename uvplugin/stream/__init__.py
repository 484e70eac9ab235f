"""Audio that goes on: when an utterance is over, and whether it counts."""
