"""Delivers without a hub: through Apprise, a webhook, a program or standard output."""
