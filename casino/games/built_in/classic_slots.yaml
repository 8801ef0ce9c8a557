# The prizes are given by the classic day. The probabilities are this project's own choice.
kind: prizes
stake: 100
prizes:
  250000: 1/50000
  100000: 1/12500
  40000: 1/2500
  5000: 1/250
  500: 9/100
