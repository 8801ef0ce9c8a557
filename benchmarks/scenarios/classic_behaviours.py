def flat(player):
    while True:
        yield 10_000


def fraction(player):
    while True:
        yield int(player.balance_cents * player.random.uniform(0.02, 0.12))
