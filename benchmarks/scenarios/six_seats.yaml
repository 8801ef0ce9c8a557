# Six players at one blackjack table, for 100,000 rounds.
tables:
  shoe: {game: blackjack, seats: 6, min_bet: 10}
players:
  regulars: {count: 6, bankroll: 1000000, rounds: 100000}
