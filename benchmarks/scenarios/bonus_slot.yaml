# A million spins of the hold-and-spin machine, by a player who cannot go broke.
tables:
  slot: {game: tide_pool}
players:
  spinner: {count: 1, rounds: 1000000, bankroll: 1000000, stake: 1}
