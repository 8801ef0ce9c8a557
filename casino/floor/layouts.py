"""Several bets a round: what a player wants on the layout, and how much of it they put down.

The floor, `casino ruin` and `casino check` all follow these rules.
"""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import field
from typing import Final

from casino.core.money import MAX_CENTS, UNLIMITED, scale, scale_up
from casino.core.records import inlined, portable, record
from casino.floor.jackpots import Jackpot
from casino.floor.strategies import BOLD, HI_LO, MARTINGALE, Staking, stepped_level, wanted_stake
from casino.games.family import BY_EDGE, LuckRemoval
from casino.games.rounds import Payoff, PlayerState, Spot, Terms

NO_LINE = -1


@record
class GameBet:
    """A bet at one pit."""

    payoff: Payoff
    terms: Terms
    number: int  # in the log
    edge: float
    edge_number: int  # in the pit's `edges`
    breakage: Sequence[int]  # `Playable.breakage`
    luck_removal: LuckRemoval = BY_EDGE
    gains: Sequence[float] = ()  # `Bet.gains`
    sd: float = 0.0  # in stakes; 0 unless the bet's luck is to be taken out of a rebate
    mean_rounds: float = 1.0  # until it is resolved
    jackpot: Jackpot | None = None  # that it feeds
    jackpot_chance: float = 0.0  # where that is fixed
    top_return: int = 0  # as `Spot.returned`, where the top award wins the jackpot


@record
class Place:
    """Room for one bet of a layout. Its amount is `cents`, or else a multiple of the stake."""

    bets: list[GameBet]  # just one, except that odds have one for each stage of their line bet
    cents: int = 0
    parts: int = 0
    whole: int = 1
    line: int = NO_LINE  # of odds: the position of the place that they back
    is_first: bool = False  # among those that the layout first puts down
    is_repeat: bool = False  # of the place before it, where several of a bet are kept going


@record
class Layout:
    places: list[Place]
    min_total: int
    max_bet: int
    max_total: int


@record
class Stack:
    """A player's chips on one place."""

    spot: Final[Spot] = field(default_factory=Spot)
    bet: GameBet = field(init=False)
    is_down: bool = False


@record
class Spread:
    """One player's layout as it stands. There may be more stacks than it has places."""

    layout: Layout = field(init=False)
    stacks: list[Stack] = field(default_factory=list)
    player_state: PlayerState = field(init=False)  # for the game of this sitting
    staked: int = 0  # on the stacks that are down
    reserved: int = 0  # the rest of the `Terms.outlay` of the bets last planned
    stake: int = 0  # the round's, of which amounts may be multiples
    usual: int = 0  # `usual_stake`, which decides whether amounts are raised


@inlined
def _written_amount(place: Place, stake: int) -> int:
    return max(1, scale(stake, place.parts, place.whole)) if place.parts else place.cents


@portable
def usual_stake(layout: Layout, base: int) -> int:
    """Return the total that the layout first puts down."""
    total = 0
    for place in layout.places:
        if place.is_first:
            total = min(total + _written_amount(place, base), MAX_CENTS)
    return total


@portable
def set_layout_limits(staking: Staking, base: int, min_bet: int) -> None:
    """Set a layout's limits, which raise and cut its amounts and not the stake that they go by."""
    staking.least, staking.unit = max(min_bet, 1), max(base, 1)


@inlined
def set_stake(spread: Spread, staking: Staking, balance: int) -> None:
    """Set the stake by which the next round's amounts go."""
    bet = spread.layout.places[0].bets[0]  # only bold play uses this, and it has one bet
    spread.stake = max(1, wanted_stake(staking, balance, bet.payoff))
    if staking.strategy == BOLD and bet.terms.fee_parts:  # that stake has the fee in it already
        with_fee = bet.terms.fee_whole + bet.terms.fee_parts
        spread.stake = scale(spread.stake, bet.terms.fee_whole, with_fee) + 1
    # A base is raised to the minimum before it is multiplied. A counter may stake less than it.
    base = min(staking.unit, spread.stake) if staking.strategy >= HI_LO else spread.stake
    spread.usual = usual_stake(spread.layout, base)


@inlined
def amount_of(spread: Spread, place: Place) -> int:
    """Return a place's amount, raised in proportion if the usual stake is below the minimum."""
    amount = _written_amount(place, spread.stake)
    least, usual = spread.layout.min_total, spread.usual
    if usual >= least or not usual or amount == UNLIMITED:
        return amount
    return scale_up(amount, least, usual)


@inlined
def wanted_on(spread: Spread, at: int, phase: int) -> int:
    """Return the stake for an empty place, or 0 if its bet is not allowed now."""
    place, stack = spread.layout.places[at], spread.stacks[at]
    if place.line == NO_LINE:
        stack.bet, limit = place.bets[0], spread.layout.max_bet
    else:
        line = spread.stacks[place.line]
        if not line.is_down:
            return 0
        stack.bet = place.bets[line.spot.stage - 1]
        limit = scale(line.spot.stake, stack.bet.terms.limit_parts, stack.bet.terms.limit_whole)
    terms = stack.bet.terms
    if not terms.phases >> phase & 1:
        return 0
    amount = min(amount_of(spread, place), limit)
    return amount + scale(amount, terms.fee_parts, terms.fee_whole)


@inlined
def plan_bets(spread: Spread, phase: int, money: int) -> int:
    """Give a stake to each stack that is not down, in order, as far as the money goes.

    `money` includes what is down already. Return the sum of the new stakes, or 0 if the total would
    be below the table's minimum.
    """
    layout, total, spread.reserved = spread.layout, spread.staked, 0
    most, is_spoken_for = min(money, layout.max_total), False
    for at in range(len(layout.places)):
        stack = spread.stacks[at]
        is_spoken_for = is_spoken_for and layout.places[at].is_repeat
        if not stack.is_down:
            # Only one more of the same bet goes down in a round.
            wanted = 0 if is_spoken_for else wanted_on(spread, at, phase)
            stack.spot.stake, is_spoken_for = min(wanted, most - total), True
            if stack.spot.stake > 0 and stack.bet.terms.outlay > 1:
                outlay = stack.bet.terms.outlay
                stack.spot.stake = min(stack.spot.stake, (money - total) // outlay)
                spread.reserved = stack.spot.stake * (outlay - 1)
                most = min(most, money - spread.reserved)
            total += stack.spot.stake
    if total < layout.min_total:
        total, spread.reserved = spread.staked, 0
    return total - spread.staked


@inlined
def level_after(spread: Spread, staking: Staking, balance: int, net: int) -> int:
    """Return the strategy's level after a round with this net result, begun with this balance."""
    if staking.strategy < MARTINGALE:
        return spread.player_state.advantage if staking.strategy == HI_LO else 0
    return stepped_level(staking, net, _has_room_to_climb(spread, balance))


@portable
def _has_room_to_climb(spread: Spread, balance: int) -> bool:
    """Return whether a betting system could still stake more, within the limits and the pocket."""
    room = min(balance, spread.layout.max_total)
    for place in spread.layout.places:
        amount = amount_of(spread, place)
        if amount != UNLIMITED:
            room -= amount
        if room <= 0 or (place.parts and place.line == NO_LINE and amount >= spread.layout.max_bet):
            return False
    return spread.stake < MAX_CENTS
