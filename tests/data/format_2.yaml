# The scenario of the stored run in run_format_2.
seed: 2
duration: 50min
games:
  prison: {kind: roulette, prison: true}
  shoe: {kind: blackjack, decks: 1, surrender: true, soft_17: hit, resplit_aces: true}
tables:
  dice: {game: craps, min_bet: 5}
  wheel: {game: prison, pace: 20s}
  cards: {game: shoe, seats: 3, min_bet: 5}
  poker: {game: jacks_or_better, pace: 1min}
players:
  shooters:
    arrivals: 6/h
    table: dice
    bankroll: 300
    layout: {pass: 5, pass_odds: max, dont_come: {stake: 5, most: 2}, "place:6": 10}
  spinners: {count: 1, table: wheel, bankroll: 200, layout: {red: 2, "dozen:1": 1}}
  counters:
    count: 2
    table: cards
    bankroll: 900
    buy_in: 20
    play: hi_lo
    stake: {strategy: hi_lo, base: 5, ramp: {1: 2, 3: 4}}
    layout: {hand: 1x, 21_plus_3: 1}
  grinders: {count: 1, table: poker, bankroll: 50, stake: 1}
