"""Finds the value of a key at which a measure meets a target."""
