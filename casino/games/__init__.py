"""Games: a rule and its bets become a pay table or a reel machine, which any engine can play."""
