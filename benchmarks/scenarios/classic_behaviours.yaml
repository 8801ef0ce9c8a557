# The classic day, with a behaviour for every player.
tables:
  slots: {game: classic_slots, count: 10, seats: 1, pace: 6s, min_bet: 100, max_bet: 100}
  roulette: {game: classic_roulette, seats: 10, pace: 60s, min_bet: 100}
players:
  slot_players:
    count: 10
    table: slots
    rounds: 1000
    bankroll: {uniform: [5000, 25000]}
    behaviour: {file: classic_behaviours.py, function: flat}
  roulette_players:
    count: 10
    table: roulette
    rounds: 1000
    bankroll: {uniform: [5000, 25000]}
    behaviour: {file: classic_behaviours.py, function: fraction}
    bets: [low, high, single, double]
