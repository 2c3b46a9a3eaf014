"""Stage 2: find each element of the old screenshot in the new screenshot."""
