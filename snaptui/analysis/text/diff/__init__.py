"""Line and token diffs, and the classification of their edits."""
