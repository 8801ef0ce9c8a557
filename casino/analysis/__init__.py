"""Reducers: every matrix and figure comes from the stored tables, a block at a time."""
