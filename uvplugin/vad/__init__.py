"""Stage 1, segment: finds the speech in a stream of audio and cuts it into segments."""
