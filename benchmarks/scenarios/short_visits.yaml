# Many visits and table-hours, with few wagers: about 4,800 guests and 3,600 table-hours a day.
duration: 70d
warm_up: 0s
tables:
  wheels: {game: european_roulette, count: 100, seats: 1, pace: 30s}
  more: {game: european_roulette, count: {00:00: 45, 12:00: 55}, seats: 1, pace: 30s}
players:
  guests:
    arrivals: 200/h
    table: [wheels, more]
    then: {wheels: 20%, leave: 80%}
    bankroll: 200
    stake: 10
    stay: 1min
    comps: 20%
    loss_rebate: 10%
