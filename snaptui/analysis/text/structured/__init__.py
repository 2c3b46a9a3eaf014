"""Comparison of JSON, YAML and Markdown by structure."""
