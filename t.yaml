# Written by casino tune: a return of 116.6205%; 6 stops of 102 changed, seed 0.
kind: reels
rows: 2
strips:
  - [a, w, b, x, w, s, b, a, a, x, v, t, b, b, x, a, a, b, x, w, s, b, x, a, x, v, t, b, b, x]
  - [b, a, a, x, s, x, a, b, b, x, a, v, t, x, b, a, a, x, s, x, w, b, b, x, b, v, t, x]
  - [x, a, b, s, x, a, a, w, x, b, v, b, t, x, a, b, s, x, a, a, w, x, b, v, b, t]
  - [s, a, b, x, b, b, x, a, t, s, a, b, x, b, w, a, a, t]
wild:
  - {symbol: w, multiplier: 2}
  - {symbol: v, multiplier: 3}
max_win: 60
lines:
  - [1, 1, 1, 1]
  - [2, 2, 2, 2]
  - [1, 2, 2, 1]
pays:
  a: {3: 1.5, 4: 6}
  b: {3: 1, 4: 4}
  w: {3: 10}
scatter:
  - symbol: s
    pays: {3: 1}
  - symbol: t
    pays: {3: 2.5}
full_screen:
  symbols: [a, b]
  multiplier: 2
free_spins: 'null'
cascade: 'True'
direction: both
wild_multipliers: sum
