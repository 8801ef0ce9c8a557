"""Amounts and tables as people read them."""
