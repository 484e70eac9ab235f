"""Calls for help: kept on disk, and sent until they have reached someone."""
