# A tour bus that brings a crowd every two hours. Run with --allow-python.
replications: 20
opens: 10:00
duration: 8h
processes: [{file: tour_bus.py, function: tour_bus, seats: 50}]
tables:
  slots: {game: orchard, count: 40, min_bet: 1}
players:
  locals: {arrivals: 10/h, bankroll: 100, stay: 45min, patience: 5min}
  tourists: {bankroll: 60, stay: 1h, patience: 15min}
