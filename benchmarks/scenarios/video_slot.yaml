# A million spins of the 20-line 5x3 machine, by a player who cannot go broke.
tables:
  slot: {game: lighthouse}
players:
  spinner: {count: 1, rounds: 1000000, bankroll: 1000000, stake: 1}
