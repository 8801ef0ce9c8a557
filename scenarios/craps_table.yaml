# Three craps players share one table, and so one pair of dice. docs/craps.md compares them.
replications: 2000

tables:
  dice: {game: craps, seats: 12, pace: 100/h, min_bet: 10, max_bet: 2000}

players:
  line_and_odds:
    count: 1
    bankroll: 1000
    stay: 4h
    layout: {pass: 10, pass_odds: max}
  three_points:  # the pass line and two come bets, each with full odds
    count: 1
    bankroll: 1000
    stay: 4h
    layout: {pass: 10, pass_odds: max, come: {stake: 10, most: 2}, come_odds: max}
  iron_cross:  # while the point is on, every total but seven wins something
    count: 1
    bankroll: 1000
    stay: 4h
    layout: {field: 10, "place:5": 10, "place:6": 12, "place:8": 12}
