# A 20-line video slot of this project's own design.
kind: reels
rows: 3
strips:
  - [Q, anchor, K, J, shell, J, shell, lamp, A, shell, J, Q, J, K, Q, J,
     Q, anchor, K, J, K, A, ship, K, ship, gull, Q, A, anchor, A]
  - [A, J, A, anchor, J, K, ship, K, anchor, lamp, K, Q, A, shell, Q, shell,
     lamp, A, anchor, J, Q, gull, J, K, J, Q, K, shell, Q, ship, J]
  - [lamp, J, shell, J, Q, J, shell, Q, J, Q, K, anchor, J, ship, gull, K,
     Q, A, shell, A, K, J, Q, K, anchor, A, K, A, anchor, ship]
  - [Q, K, J, Q, anchor, J, shell, J, Q, K, ship, anchor, K, lamp, A, J,
     anchor, Q, K, Q, lamp, shell, J, A, gull, A, ship, K, A, J, shell]
  - [A, J, ship, Q, A, J, anchor, Q, anchor, A, K, shell, K, J, shell, K,
     gull, J, K, Q, J, K, ship, Q, lamp, A, Q, J, anchor, shell]
lines:
  - [2, 2, 2, 2, 2]
  - [1, 1, 1, 1, 1]
  - [3, 3, 3, 3, 3]
  - [1, 2, 3, 2, 1]
  - [3, 2, 1, 2, 3]
  - [1, 1, 2, 1, 1]
  - [3, 3, 2, 3, 3]
  - [2, 1, 1, 1, 2]
  - [2, 3, 3, 3, 2]
  - [1, 2, 2, 2, 1]
  - [3, 2, 2, 2, 3]
  - [2, 1, 2, 1, 2]
  - [2, 3, 2, 3, 2]
  - [1, 2, 1, 2, 1]
  - [3, 2, 3, 2, 3]
  - [1, 1, 2, 3, 3]
  - [3, 3, 2, 1, 1]
  - [2, 2, 1, 2, 2]
  - [2, 2, 3, 2, 2]
  - [1, 3, 1, 3, 1]
pays:
  lamp: {3: 100, 4: 500, 5: 4000}
  ship: {3: 30, 4: 100, 5: 500}
  anchor: {3: 15, 4: 50, 5: 200}
  shell: {3: 12, 4: 40, 5: 150}
  A: {3: 8, 4: 20, 5: 80}
  K: {3: 5, 4: 15, 5: 50}
  Q: {3: 4, 4: 12, 5: 40}
  J: {3: 3, 4: 10, 5: 30}
wild: {symbol: lamp, multiplier: 2}
scatter: {symbol: gull, pays: {3: 4, 4: 20, 5: 100}}
free_spins: {scatters: 3, spins: 8, multiplier: 2, retrigger: true}
