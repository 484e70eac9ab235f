"""Holds the general helpers for files, caches, threads and health."""
