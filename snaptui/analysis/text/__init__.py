"""Comparison of text."""
