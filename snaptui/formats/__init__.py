"""The paths and file formats of snapshot frameworks."""
