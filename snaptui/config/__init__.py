"""The config schema, and editing the config file."""
