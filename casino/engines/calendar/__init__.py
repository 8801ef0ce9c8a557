"""The floor as a compiled loop over a calendar of events. It plays all but users' own code."""
