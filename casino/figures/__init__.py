"""Plots as plain data, and the Matplotlib figures that commands write."""
