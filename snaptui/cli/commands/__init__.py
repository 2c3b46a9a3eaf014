"""The implementation of each command. `cli.main` declares the options, and imports a module when it runs."""
