"""Shows people what their intents will do, and why a decision fell as it did."""
