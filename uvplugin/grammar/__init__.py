"""From intents files to a graph of phones."""
