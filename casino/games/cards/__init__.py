"""The deck, the words for its cards, and poker hands. Every card game builds on these."""
