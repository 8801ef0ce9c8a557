def loss_chaser(player, snaps_at: float = 0.25):
    """Play the slots for $1. Once that much of the bankroll is gone, try to win it all back."""
    while player.start_cents - player.balance_cents < snaps_at * player.start_cents:
        yield 100
    yield player.move("wheel")
    while player.balance_cents < player.start_cents:
        colour = player.random.choice(["red", "black"])
        yield {colour: player.start_cents - player.balance_cents}
