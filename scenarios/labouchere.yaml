# The Labouchere system, as a behaviour of your own. Run with --allow-python.
replications: 200
tables:
  wheel: {game: european_roulette, seats: 10, min_bet: 5, max_bet: 500}
players:
  system_players:
    count: 10
    bankroll: 500
    bets: red
    behaviour: {file: pit_boss.py, function: labouchere, unit_cents: 500}
