"""Runs the recogniser unattended, and joins its microphones to the hosts."""
