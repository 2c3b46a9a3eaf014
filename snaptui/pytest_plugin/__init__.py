"""The `semantic_snapshot` fixture."""
