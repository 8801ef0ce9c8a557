"""What the commands work out. Each gives an `Answer`, for the terminal and for Python alike."""
