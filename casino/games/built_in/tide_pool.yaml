# A 10-line slot of this project's own design, with a hold-and-spin bonus.
kind: reels
strips:
  - [star, snail, snail, snail, kelp, snail, kelp, clam, crab, kelp, pearl, pearl,
     snail, wave, kelp, clam, crab, snail, kelp, snail, clam, kelp, clam, kelp]
  - [snail, kelp, clam, snail, crab, kelp, snail, kelp, snail, wave, kelp, star,
     snail, kelp, star, crab, star, star, clam, kelp, star, pearl, pearl, kelp]
  - [kelp, clam, kelp, snail, crab, snail, kelp, snail, kelp, snail, kelp, star,
     snail, clam, kelp, wave, clam, star, clam, pearl, pearl, crab, kelp, star]
  - [clam, kelp, clam, snail, kelp, snail, star, snail, star, kelp, snail, kelp,
     wave, clam, kelp, crab, pearl, pearl, snail, clam, kelp, crab, star, kelp]
  - [kelp, star, wave, clam, snail, kelp, snail, star, snail, kelp, clam, crab,
     snail, star, kelp, clam, star, kelp, pearl, pearl, kelp, crab, clam, snail]
lines:
  - [2, 2, 2, 2, 2]
  - [1, 1, 1, 1, 1]
  - [3, 3, 3, 3, 3]
  - [1, 2, 3, 2, 1]
  - [3, 2, 1, 2, 3]
  - [1, 1, 2, 3, 3]
  - [3, 3, 2, 1, 1]
  - [2, 1, 1, 1, 2]
  - [2, 3, 3, 3, 2]
  - [2, 1, 2, 3, 2]
pays:
  crab: {3: 40, 4: 150, 5: 750}
  star: {3: 15, 4: 50, 5: 200}
  clam: {3: 8, 4: 25, 5: 75}
  snail: {3: 4, 4: 10, 5: 30}
  kelp: {3: 2, 4: 5, 5: 15}
wild: {symbol: wave}
bonuses:
  - symbol: pearl
    count: 6
    game:
      kind: hold_and_spin
      chance: 1/14
      prizes: {1: 10, 2: 6, 3: 4, 5: 3, 10: 2, 50: 1}
      full: 1000
# Every full screen pays just this, and nothing else does, so it can win a jackpot as the top award.
max_win: 1000
