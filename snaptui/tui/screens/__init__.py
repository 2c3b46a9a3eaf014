"""Modal dialogs. They are imported on first use, to keep start-up fast."""
