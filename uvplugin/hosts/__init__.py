"""Talks to each kind of recipient: a hub, a server, a program or a person."""
