# Twelve hold-and-spin machines feed one jackpot, which is won by filling all 15 cells.
replications: 200
duration: 12h

# A full screen is the only way to reach the max_win of tide_pool, so it is the top award.
jackpots:
  grand: {seed: 250, contribution: 1%, won_by: top_award}

tables:
  pools: {game: tide_pool, count: 12, min_bet: 1, max_bet: 1, jackpot: grand}

players:
  guests: {arrivals: 8/h, bankroll: 150, stake: 1, stay: 1h}
