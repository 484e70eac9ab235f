"""Recipients that need no hub: people through Apprise, a webhook, a program, standard output."""
