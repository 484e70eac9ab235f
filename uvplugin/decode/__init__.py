"""Stage 3, decode: finds the commands that best fit a segment's scores."""
