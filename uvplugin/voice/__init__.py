"""Own-voice commands: from a few takes to a whole-word model, and from sound to a match."""
