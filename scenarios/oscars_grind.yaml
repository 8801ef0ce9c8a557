# Oscar's grind, which aims to win one unit at a time. Run with --allow-python.
replications: 100
tables:
  wheel: {game: european_roulette, seats: 10, min_bet: 5, max_bet: 500}
players:
  grinders:
    count: 10
    bankroll: 500
    bets: red
    rounds: 200
    behaviour: {file: oscars_grind.py, function: oscars_grind}
