"""The summary of a run, for the terminal, JSON, pandas and the report."""
