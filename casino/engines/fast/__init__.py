"""The compiled engine, for replications whose players cannot affect each other."""
