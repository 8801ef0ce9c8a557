kind: roulette
wheel: double_zero
