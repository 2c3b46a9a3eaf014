"""Conversion of review data to styled text and images. Nothing here is a widget."""
