"""Higher card: you and the dealer draw from one shoe. The dealer takes ties."""

import casino

RANKS = [2, 3, 4, 5, 6, 7, 8, 9, 10, "J", "Q", "K", "A"]


def game(decks: int = 1) -> casino.Game:
    def rule(chance: casino.Chance) -> str:
        shoe = chance.deck(decks)
        yours, dealers = RANKS.index(shoe.draw()), RANKS.index(shoe.draw())
        return "higher" if yours > dealers else "tie" if yours == dealers else "lower"

    bets = {"higher": {"higher": "1 to 1"}, "tie": {"tie": "10 to 1"}}
    return casino.Game("higher_card", rule, bets, shared=False)
