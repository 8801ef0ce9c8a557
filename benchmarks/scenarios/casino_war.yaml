tables:
  war: {game: casino_war}
players:
  seats: {count: 7, bankroll: 1000000, stake: 10, rounds: 50000}
