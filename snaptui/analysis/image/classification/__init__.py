"""Stage 3: classify the differences between matched elements, and the elements without a match."""
