# The scenario of the stored run beside this file. It uses each kind of game and of random draw.
seed: 2026
replications: 3
opens: 23:50
duration: 20min
house: {bankroll: 50000, cashiers: 1, service: {exponential: 10s}, tax: 5%}
games:
  dice:
    kind: draws
    bag: die
    draw: {take: 2, score: sum, cases: [{when: [7], pays: 4 to 1}, {when: other, pays: lose}]}
tables:
  wheel: {game: american_roulette, pace: {1: 2min, 3: 3min}, min_bet: 5, cost_per_hour: 45}
  dice: {game: dice, pace: 2min}
  cards: {game: prime, pace: 2min}
  slots: {game: classic_slots, pace: 2min}
  reels: {game: orchard, pace: 2min}
  video: {game: lighthouse, pace: 2min}
players:
  tourists:
    arrivals: {23:50: 12/h, 00:00: 6/h}
    table: {wheel: 3, cards: 1}
    bankroll: {lognormal: {median: 300, sigma: 0.7}}
    buy_in: 50
    stake: {strategy: fraction, share: {uniform: [2%, 12%]}}
    stay: {exponential: 10min}
  regulars:
    count: 5
    table: [dice, slots, reels, video, cards]
    bankroll: {uniform: [500, 900]}
    stake: {choice: {40: 1, 100: 2}}
    rounds: 6
  doubler: {count: 1, table: wheel, bankroll: 400, stake: {strategy: martingale, base: 5}, bets: [red, odd]}
sweep:
  tables.wheel.min_bet: [5, 10]
