"""The floor as a compiled loop over a calendar of events. It plays every scenario."""
