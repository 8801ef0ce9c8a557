# Six reels of two to seven rows, and so up to 117,649 ways.
kind: reels
rows: {2: 3, 3: 5, 4: 5, 5: 3, 6: 2, 7: 1}
lines: ways
cost: 12
strips:
  - [H, H, D, D, J, A, C, H, G, F, A, G, D, E, E, F, H, F, F, E, B, G, J, G, G, J, S, J, J, E,
     D, A, D, E, F, B, A, C, H, E, E, B, C]
  - [A, F, F, H, A, B, S, D, C, G, E, E, W, E, E, J, D, F, J, G, G, F, A, G, C, D, D, J, D, C,
     F, E, H, E, B, J, J, B, G, H, H, E, H]
  - [B, E, E, D, C, G, F, F, J, S, B, F, J, A, H, G, G, E, D, D, H, H, J, F, E, E, A, G, C, H,
     A, D, J, J, D, C, W, E, H, F, B, G, E]
  - [J, S, F, W, H, J, D, E, D, D, C, D, A, H, H, G, F, A, H, B, G, G, C, J, B, C, H, F, F, E,
     E, A, E, D, E, B, E, E, F, G, J, J, G]
  - [J, H, H, E, F, B, E, E, A, G, H, A, H, D, A, E, E, B, C, E, D, G, F, F, J, C, S, D, D, G,
     F, W, H, C, E, J, J, F, D, B, J, G, G]
  - [D, E, G, D, G, G, J, F, C, S, J, J, E, A, E, E, A, G, E, D, D, J, F, F, H, F, A, C, E, E,
     H, B, G, H, H, F, B, C, J, H, A, D, B]
pays:
  A: {3: 8, 4: 16, 5: 32, 6: 64}
  B: {3: 6, 4: 12, 5: 24, 6: 48}
  C: {3: 4, 4: 8, 5: 16, 6: 32}
  D: {3: 2, 4: 4, 5: 8, 6: 16}
  E: {3: 1, 4: 2, 5: 4, 6: 8}
  F: {3: 1, 4: 2, 5: 4, 6: 8}
  G: {3: 1, 4: 2, 5: 4, 6: 8}
  H: {3: 1, 4: 2, 5: 4, 6: 8}
  J: {3: 1, 4: 2, 5: 4, 6: 8}
wild: {symbol: W, multiplier: {1: 6, 2: 3, 5: 1}}
wild_multipliers: product
scatter: {symbol: S}
free_spins: {spins: {3: 8, 4: 12}, multiplier: {2: 3, 5: 1}, retrigger: true}
