"""Atomic writes and versioned JSON files."""
