"""How much each strategy stakes."""

from casino.core.money import UNLIMITED
from casino.floor.strategies import BOLD, STRATEGIES, Staking, next_level, next_stake
from casino.games.rounds import Payoff


def stakes(name, results, most=UNLIMITED, balance=10**6):
    """The stakes of a $10 base over even-money wins, losses and pushes."""
    staking, placed = Staking(strategy=STRATEGIES[name], unit=10, least=1, most=most), []
    for result in results:
        stake = next_stake(staking, balance, Payoff(returns=(), denominator=1, least_win=1))
        payout = stake * "LPW".index(result)
        staking.level = next_level(staking, stake, payout, balance)
        balance += payout - stake
        placed.append(stake)
    return placed


def test_progressions():
    assert stakes("flat", "LWL") == [10, 10, 10]
    assert stakes("martingale", "LLPLWL") == [10, 20, 40, 40, 80, 10]
    assert stakes("dalembert", "LLWWWL") == [10, 20, 30, 20, 10, 10]
    assert stakes("fibonacci", "LLLLLWWWL") == [10, 10, 20, 30, 50, 80, 30, 10, 10]
    assert stakes("paroli", "WWWWLW") == [10, 20, 40, 10, 20, 10]


def test_progressions_at_the_limit_and_with_a_short_pocket():
    assert stakes("martingale", "LLLLLWL", most=50) == [10, 20, 40, 50, 50, 50, 10]
    assert stakes("dalembert", "LLLLWL", most=30) == [10, 20, 30, 30, 30, 20]
    assert stakes("martingale", "LLWL", balance=45) == [10, 20, 15, 10]


def test_bold_play_stakes_just_enough():
    def bold(balance, win, per=1):
        staking = Staking(strategy=BOLD, least=1, goal=1000)
        return next_stake(staking, balance, Payoff(returns=(), denominator=per, least_win=win))

    assert [bold(300, 1), bold(700, 1), bold(700, 2), bold(700, 35), bold(900, 19, 20)] == [
        300,
        300,
        150,
        9,
        106,
    ]
