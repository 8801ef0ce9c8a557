"""The three ways to play a floor: SimPy processes, a compiled calendar, and compiled windows."""
