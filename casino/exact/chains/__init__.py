"""Exact answers, medians included, for a visit that has no limit on its rounds or its time."""
