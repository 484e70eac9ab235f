"""What running unattended takes, whatever the host: reloading, questions and health."""
