"""Asks the user where a command needs it, and tells their voice from the host's."""
