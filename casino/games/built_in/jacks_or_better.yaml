# The 9/6 table, for each coin of a five-coin bet.
kind: video_poker
pays:
  royal_flush: 800
  straight_flush: 50
  four_of_a_kind: 25
  full_house: 9
  flush: 6
  straight: 4
  three_of_a_kind: 3
  two_pair: 2
  jacks_or_better: 1
