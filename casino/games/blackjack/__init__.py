"""Blackjack: its rules, its charts, the exact calculator, and the dealing of a real shoe."""
