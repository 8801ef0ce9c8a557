"""Figures that are calculated, not simulated: odds, PAR sheets and the chance of ruin."""
