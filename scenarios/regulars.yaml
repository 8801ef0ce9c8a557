# Regulars over 90 days, with and without a monthly loss limit. Run with --allow-python.
# Assumed: nobody's habits change, and whoever reaches the limit stays away for the month.
# For the heaviest players' losses too, save this and regulars.py, and run `python regulars.py`.
replications: 24
opens: 19:00
duration: 90d
processes: [{file: regulars.py, function: regulars, may_open: false}]
tables:
  slots: {game: orchard, count: 10, closes: 20:00}
players:
  regulars: {bankroll: 200, stake: 3, rounds: 50}
cases:
  No limit: {}
  A $200 limit: {processes.0.limit: 200}
