"""Finding the changes in a repository."""
