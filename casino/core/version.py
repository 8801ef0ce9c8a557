__version__ = "1.2.0"
# Releases that played a stored scenario to the same rows, so that their runs can be resumed.
SAME_ROWS_AS = ("1.0.0", "1.1.0", __version__)
