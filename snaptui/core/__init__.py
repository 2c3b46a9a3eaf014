"""Types, errors and text helpers that every package uses."""
