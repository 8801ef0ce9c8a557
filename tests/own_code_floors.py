"""Small floors for tests of users' processes and behaviours."""

from helpers import one_table, prizes

MINUTE, HOUR, DAY = 60_000, 3_600_000, 86_400_000
COIN = prizes(x2="2/5")  # it keeps 20%


def idler(behaviour, table=None, top=None, game="european_roulette", **group):
    scenario = one_table(game, {"pace": "1min", **(table or {})}, behaviour=behaviour, **group)
    return scenario | {"seed": 1, "duration": "2h", **(top or {})}


def smoker(player, rounds: int = 2, away: str = "10min"):
    while True:
        for _ in range(rounds):
            yield 500
        yield player.wait(away)
