"""Measurements of the finished product. See docs/results.md."""
