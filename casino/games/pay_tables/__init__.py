"""The games that come down to a pay table, one to a file."""
