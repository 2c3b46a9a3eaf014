"""Pure comparison: two versions in, findings out. Models come in as arguments."""
