"""The two engines: the SimPy floor, and the compiled one for players who cannot affect each other."""
