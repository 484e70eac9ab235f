"""From samples to features, and from features to phone scores."""
