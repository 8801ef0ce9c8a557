"""The rounds of a player with one bet a round. `layout_rounds` has the same verbs."""

from casino.core.pickers import choose
from casino.core.random_values import draw
from casino.core.records import inlined
from casino.floor import expectation, ledger
from casino.floor.state import Floor, Player
from casino.floor.strategies import MARTINGALE, next_level, next_stake


@inlined
def plays_on(floor: Floor, player: Player) -> bool:
    """Return whether the player's money, rounds and time all allow another round."""
    sitting = player.sitting
    return (
        sitting.lowest <= player.balance < player.plan.goal
        and player.account.rounds < sitting.last_round
        and floor.now < sitting.deadline_ms
        and not floor.ledger.is_broke
    )


@inlined
def place_bets(floor: Floor, player: Player) -> bool:
    """Put a bet on the player's spot, or return False if they stop or must see a cashier."""
    if not plays_on(floor, player):
        return False
    sitting, preference = player.sitting, player.sitting.preference
    if sitting.needs_chips:  # they are back from the cashier, with the bet that they had in mind
        sitting.needs_chips = False
    else:
        if len(preference.bets) > 1:
            sitting.bet = preference.bets[choose(preference.picker, player.streams.bets)]
        if not place_stake(floor, player):
            return False
    if player.group.has_rebate:
        expectation.weigh_for_rebate(floor, player, sitting.bet, player.spot)
    return True


@inlined
def place_stake(floor: Floor, player: Player) -> bool:
    """Put a stake on the bet that is chosen, or return False if the player must see a cashier."""
    spot, preference = player.spot, player.sitting.preference
    if preference.draws_share:
        player.staking.share = draw(preference.policy.share, player.streams.shares.word())
    spot.payoff = player.sitting.bet.payoff
    spot.stake = next_stake(player.staking, player.balance, spot.payoff)
    has_chips = spot.stake <= player.balance - player.wallet
    return has_chips or ledger.get_chips_at_once(floor, player, spot.stake)


@inlined
def settle_bets(floor: Floor, player: Player) -> None:
    """Step the player's strategy on the round's result, and have the ledger settle the bet."""
    staking, spot = player.staking, player.spot
    if staking.strategy >= MARTINGALE:  # no other has a level, and a call takes time
        staking.level = next_level(staking, spot.stake, spot.payout, player.balance)
    ledger.settle(floor, player, player.sitting.bet, spot)
