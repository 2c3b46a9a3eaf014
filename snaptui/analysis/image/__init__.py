"""Image comparison in three stages: segmentation, matching and classification. `compare.py` is the entry point."""
