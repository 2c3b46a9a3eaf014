"""Extraction and comparison of the facts in prose: numbers, dates, names, links and identifiers."""
