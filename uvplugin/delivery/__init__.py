"""Takes accepted commands and calls for help to their recipients, and retries."""
