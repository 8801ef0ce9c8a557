"""A scenario file, read and checked into the cases that the engines play."""
