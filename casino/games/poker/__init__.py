"""Poker against the house: five games that share one dealer, one solver and one kind of chart."""
