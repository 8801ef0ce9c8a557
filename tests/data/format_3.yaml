# The scenario of the stored run in run_format_3. It has a warm-up, a meter and a rebate.
seed: 3
replications: 2
opens: Sat 20:00
duration: 40min
warm_up: 30min
house: {tax: 10%, bankroll: 100000}
jackpots:
  grand: {seed: 50, meter: 80, contribution: 2%, chance: 1 in 40}
tables:
  linked: {game: jacks_or_better, count: 4, pace: 1min, jackpot: grand}
  cards: {game: blackjack, seats: 3, min_bet: 5, pace: 1min}
  dice: {game: craps, min_bet: 5, pace: 1min}
  idle: {game: european_roulette}
players:
  guests:
    arrivals: 12/h
    table: [linked, cards]
    bankroll: 200
    stake: 5
    stay: {exponential: 20min}
    patience: 5min
    comps: 20%
    loss_rebate: 10%
  shooters: {count: 1, table: dice, bankroll: 300, rounds: 30, layout: {dont_pass: 5, dont_come: 5}}
