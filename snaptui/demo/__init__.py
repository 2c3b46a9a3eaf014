"""The sample repository of `snaptui demo`."""
