# Six players at one table of Three Card Poker, for 100,000 rounds.
tables:
  table: {game: three_card_poker, seats: 6, min_bet: 10}
players:
  regulars: {count: 6, bankroll: 1000000, rounds: 100000}
