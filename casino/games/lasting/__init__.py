"""Games whose bets can stay down from one round to the next: craps and en prison roulette."""
