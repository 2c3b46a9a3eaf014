"""The analysis pipeline, its two runners (`Scheduler` and `InProcessRunner`), and the result cache."""
