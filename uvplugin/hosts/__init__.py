"""Where accepted commands go."""
