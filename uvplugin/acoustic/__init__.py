"""Stage 2, score: turns samples into features, and features into phone scores."""
