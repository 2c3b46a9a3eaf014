"""Finding the edits that recur across changes, and the snapshots that deviate from them."""
