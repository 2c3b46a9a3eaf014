"""The text, JSON, Markdown and GitHub reports."""
