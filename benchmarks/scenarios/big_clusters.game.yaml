# Clusters in a window of seven by seven, with a cascade.
kind: reels
rows: 7
lines: clusters
cost: 7
strips:
  - [E, B, F, C, E, G, D, F, B, G, F, F, B, A, G, B, B, C, D, G, A, E, C, C, F, S, C, A, C, E,
     E, D, F, B, A, A, F, D, D, E, B, E, A, D, G, A, G, D, C, G, G]
  - [E, B, A, F, A, D, C, G, B, F, D, F, C, C, B, W, A, E, E, C, G, G, D, E, B, B, G, B, C, S,
     E, F, C, A, A, G, D, D, F, F, E, G, D, E, A, D, G, B, A, F, C]
  - [E, E, F, F, C, A, F, D, E, G, D, D, C, F, B, F, G, E, A, B, A, A, E, F, G, G, A, D, C, B,
     C, D, E, B, D, G, B, G, B, B, C, S, D, E, G, A, G, C, C, A, F]
  - [F, A, F, G, E, G, D, B, D, C, E, B, D, E, E, F, F, G, C, C, W, A, C, B, B, E, A, F, C, G,
     B, E, S, A, A, D, A, E, G, G, D, D, C, A, F, C, F, G, B, D, B]
  - [A, A, B, G, D, G, E, B, G, F, B, C, C, F, F, A, D, E, A, G, G, E, D, C, D, E, D, D, C, A,
     E, F, C, B, B, S, C, E, E, C, B, D, G, F, A, G, F, B, A, G, F]
  - [D, E, C, C, D, B, G, A, A, C, F, F, C, G, E, E, A, F, E, G, F, E, A, C, B, F, A, B, S, A,
     G, E, D, E, F, A, D, B, B, G, G, B, G, D, W, D, D, C, F, C, B]
  - [B, E, G, F, F, A, A, C, F, B, C, D, E, S, E, D, G, C, C, E, F, G, F, D, A, G, B, B, A, C,
     A, E, C, F, A, F, G, B, D, D, G, C, B, A, E, E, D, G, G, B, D]
pays:
  A: {5: 25, 7: 50, 9: 125, 12: 500, 15: 2500}
  B: {5: 20, 7: 40, 9: 100, 12: 400, 15: 2000}
  C: {5: 15, 7: 30, 9: 75, 12: 300, 15: 1500}
  D: {5: 10, 7: 20, 9: 50, 12: 200, 15: 1000}
  E: {5: 8, 7: 16, 9: 40, 12: 160, 15: 800}
  F: {5: 5, 7: 10, 9: 25, 12: 100, 15: 500}
  G: {5: 4, 7: 8, 9: 20, 12: 80, 15: 400}
wild: {symbol: W}
cascade: {multipliers: [1, 2, 3, 5]}
scatter: {symbol: S}
free_spins: {spins: {4: 8, 5: 12}, multiplier: 3, retrigger: {4: 5}}
max_win: 5000
