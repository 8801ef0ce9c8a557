# The full-pay table, for each coin of a five-coin bet.
kind: video_poker
wild: deuces
pays:
  royal_flush: 800
  four_deuces: 200
  wild_royal: 25
  five_of_a_kind: 15
  straight_flush: 9
  four_of_a_kind: 5
  full_house: 3
  flush: 2
  straight: 2
  three_of_a_kind: 1
