"""A compiled engine for floors whose players cannot affect each other. It writes no log."""
