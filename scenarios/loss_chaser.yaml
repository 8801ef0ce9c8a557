# A guest who chases losses from the slots to the wheel. Run with --allow-python.
replications: 50
duration: 4h
tables:
  slots: {game: orchard, count: 10}
  wheel: {game: european_roulette, seats: 10, min_bet: 5}
players:
  chasers:
    count: 10
    table: slots
    bankroll: 200
    behaviour: {file: loss_chaser.py, function: loss_chaser}
sweep:
  players.chasers.behaviour.snaps_at: [10%, 50%]
