"""The kinds of game that users describe for themselves."""
