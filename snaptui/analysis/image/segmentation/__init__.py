"""Stage 1: split each screenshot into foreground elements and border segments."""
