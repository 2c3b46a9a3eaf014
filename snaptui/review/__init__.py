"""The review queue, ignores, and the Review object that the interfaces use."""
