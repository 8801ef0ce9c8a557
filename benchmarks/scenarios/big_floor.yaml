# 1,000 slot machines and 50 tables for 24 hours, about 60% full.
opens: 06:00
duration: 24h
tables:
  slots: {game: classic_slots, count: 1000, pace: 6s, min_bet: 100, max_bet: 100}
  wheels: {game: american_roulette, count: 50, seats: 6, min_bet: 10, max_bet: 1000,
           pace: {1: 32s, 3: 60s, 6: 100s}, cost_per_hour: 45}
players:
  slot_players:
    arrivals: 900/h
    table: slots
    bankroll: {uniform: [5000, 25000]}
    stake: 100
    stay: {exponential: 90min}
    patience: 5min
  table_players:
    arrivals: 250/h
    table: wheels
    bankroll: {lognormal: {median: 500, sigma: 0.7}}
    buy_in: 100
    stake: 15
    bets: [red, black, dozen, straight]
    stay: {exponential: 60min}
    patience: 5min
