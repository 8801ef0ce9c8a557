# One player on the pass line with full odds, for a million rolls.
tables:
  dice: {game: craps, min_bet: 10}
players:
  shooter: {count: 1, bankroll: 10000000, layout: {pass: 10, pass_odds: max}, rounds: 1000000}
