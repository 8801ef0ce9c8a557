kind: roulette
wheel: single_zero
