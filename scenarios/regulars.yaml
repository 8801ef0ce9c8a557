# Regulars and a loss limit. Run with --allow-python, or as `casino examples regulars` shows.
# For the house's revenue and the heaviest players' losses over 90 days, each with its interval:
#   casino examples regulars > regulars.yaml; casino examples regulars.py > regulars.py; python regulars.py
# Assumed: nobody's habits change, and whoever reaches the monthly limit stays away for the month.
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
