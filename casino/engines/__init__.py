"""The two engines: the SimPy floor, and a compiled one for independent players."""
