def oscars_grind(player, unit_cents: int = 500):
    """Add a unit after each win, but never stake more than would end the series one unit up."""
    while True:
        gain, stake = 0, unit_cents
        while gain < unit_cents:
            result = yield stake
            gain += result.net_cents
            if result.net_cents > 0:
                stake = min(stake + unit_cents, unit_cents - gain)
