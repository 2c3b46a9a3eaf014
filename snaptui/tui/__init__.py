"""The terminal user interface. No other package imports Textual."""
