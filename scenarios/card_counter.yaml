# A counter sits beside two tourists. What does the house save by shuffling sooner?
replications: 5000

games:
  shoe: {kind: blackjack, decks: 6, soft_17: stand, penetration: 75%}

tables:
  blackjack: {game: shoe, min_bet: 25, max_bet: 500}

players:
  tourists: {count: 2, bankroll: 5000, stake: 25, mistakes: 10%, stay: 8h}
  counter:
    count: 1
    bankroll: 50000
    play: hi_lo
    stake: {strategy: hi_lo, base: 25, ramp: {1: 2, 2: 4, 3: 8, 4: 12}}
    stay: 8h

sweep:
  games.shoe.penetration: [50%, 75%, 85%]
