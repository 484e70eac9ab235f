"""Reads YAML against a schema, so that each mistake can name its file and line."""
