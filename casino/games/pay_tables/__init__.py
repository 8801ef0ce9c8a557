"""The table games, one to a file."""
