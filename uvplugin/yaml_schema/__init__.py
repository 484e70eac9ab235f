"""Reads YAML against a schema, so that each error can name its file and line."""
