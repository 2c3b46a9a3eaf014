"""Comparison of prose by sentence, with and without the entailment model."""
