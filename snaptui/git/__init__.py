"""Wrappers for git commands. No other package runs git."""
