"""Every feature timed through every interface, on Linux: ``python -m benchmarks.speed DATA``."""
