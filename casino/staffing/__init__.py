"""`casino staff`: how many tables to open in each hour."""
