"""Installing, finding and uninstalling the commit hook."""
