"""Measures the accuracy of the analysis on labelled pairs, for `snaptui calibrate`."""
