"""Accept, reject and undo: the only code that writes goldens."""
