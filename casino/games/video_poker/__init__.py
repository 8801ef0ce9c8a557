"""Video poker: five cards, the best hold, and one draw."""
