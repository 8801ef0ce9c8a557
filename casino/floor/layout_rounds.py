"""The rounds of a player with a layout, or at a game whose bets can last.

Money on the layout stays in the player's balance until its bet is resolved, but cannot be staked
again. A player who has decided to leave takes down what they may, and plays out the rest.
"""

from casino.core.pickers import choose
from casino.core.random_values import FIXED, draw
from casino.core.records import inlined, portable
from casino.floor import expectation, ledger
from casino.floor.journal import PUT_DOWN, TAKE_DOWN, note_move
from casino.floor.layouts import Spread, Stack, level_after, plan_bets, set_stake
from casino.floor.state import Floor, Player
from casino.floor.stopping import (
    BROKE,
    PLAYING,
    Reason,
    limit_reason,
    lowest_balance,
    money_reason,
)
from casino.games.rounds import STAYS, Spot


@inlined
def time_reason(floor: Floor, player: Player) -> Reason:
    """Why a sitting ends now, apart from money; or PLAYING. It holds without a layout too."""
    reason = limit_reason(player.last_round - player.rounds, player.stay_ends_ms - floor.now)
    if reason == PLAYING and (floor.now >= player.deadline_ms or floor.ledger.is_broke):
        return player.cut_short
    return reason


@inlined
def _reason_to_leave(floor: Floor, player: Player) -> Reason:
    plan, balance = player.plan, player.balance
    reason = money_reason(balance, player.staking.least, player.lowest, plan.goal)
    if reason == BROKE and player.spread.staked:  # what is on the layout may yet win
        reason = money_reason(balance, 0, lowest_balance(plan, 0), plan.goal)
    return time_reason(floor, player) if reason == PLAYING else reason


@inlined
def stays_on(floor: Floor, player: Player) -> bool:
    if player.leaving_for == PLAYING:
        player.leaving_for = _reason_to_leave(floor, player)
        if player.leaving_for == PLAYING:
            return True
        _take_down_all(floor, player)
    return player.spread.staked > 0


@portable
def _take_down_all(floor: Floor, player: Player) -> None:
    for stack in player.spread.stacks:
        if stack.is_down and not stack.bet.terms.is_contract:
            take_down(floor, player, stack, stack.spot.stake)


@portable
def take_down(floor: Floor, player: Player, stack: Stack, cents: int) -> None:
    """Take a bet off the layout, or only so much of it."""
    player.spread.staked -= cents
    expectation.note_taken_down(player, stack.bet, stack.spot, cents)
    note_move(floor, player, TAKE_DOWN, stack.bet, cents)
    stack.spot.stake -= cents
    stack.is_down = stack.spot.stake > 0


@portable
def take_bets(floor: Floor, player: Player) -> bool:
    """Whether the player takes part in this round, if only by waiting until they may bet."""
    if not stays_on(floor, player):
        return False
    if player.leaving_for != PLAYING:
        return True
    spread, is_back_with_chips = player.spread, player.needs_chips
    if not is_back_with_chips:
        _choose_stake(player)
    # Nobody leaves bets on the layout to see a cashier, or goes straight back to one.
    keeps_to_chips = floor.cashier_time is not None and (is_back_with_chips or spread.staked > 0)
    money = ledger.chips_of(player) if keeps_to_chips else player.balance
    more = plan_bets(spread, player.table.rules.phase, money)
    player.needs_chips, player.chips_wanted = False, spread.staked + more
    if player.chips_wanted > ledger.chips_of(player):
        if floor.cashier_time:
            player.needs_chips = True
            return False
        ledger.buy_chips(floor, player)
    if more:
        _put_down(floor, player)
    # There is no time for a cashier in the middle of a hand.
    within_reach = ledger.chips_of(player) if floor.cashier_time else money
    spread.player_state.spare = within_reach - spread.staked
    return True


@inlined
def _choose_stake(player: Player) -> None:
    spread, staking, preference = player.spread, player.staking, player.preference
    if not player.has_picked:
        picked = choose(preference.picker, player.bets_stream) if len(preference.layouts) > 1 else 0
        spread.layout, player.has_picked = preference.layouts[picked], True
    if preference.manner.share.distribution != FIXED:
        staking.share = draw(preference.manner.share, player.shares_stream.word())
    set_stake(spread, staking, player.balance)


@inlined
def _put_down(floor: Floor, player: Player) -> None:
    spread = player.spread
    for at in range(len(spread.layout.places)):
        stack = spread.stacks[at]
        if stack.spot.stake and not stack.is_down:
            stack.is_down, stack.spot.payoff, stack.spot.stage = True, stack.bet.payoff, 0
            stack.spot.added, stack.spot.luck, stack.spot.player_state = 0, 0.0, spread.player_state
            spread.staked += stack.spot.stake
            if player.has_rebate:
                expectation.weigh_for_rebate(floor, player, stack.bet, stack.spot)
            note_move(floor, player, PUT_DOWN, stack.bet, stack.spot.stake)


@inlined
def spots_of(spread: Spread, others: Spot | None) -> Spot | None:
    """The spots that are down, linked in front of the others."""
    for stack in spread.stacks:
        if stack.is_down:
            stack.spot.next, others = others, stack.spot
    return others


@portable
def end_round(floor: Floor, player: Player) -> None:
    """The ledger settles each bet that was resolved, and the strategy steps on their net result."""
    spread, staking, before, net = player.spread, player.staking, player.balance, 0
    player.has_bet = False
    player.rounds += 1
    for stack in spread.stacks:
        if stack.is_down and stack.spot.payout != STAYS:
            stack.is_down = player.has_picked = False
            spread.staked -= stack.spot.stake
            player.chips_wanted = stack.spot.stake + stack.spot.added
            if player.chips_wanted > ledger.chips_of(player):  # as after a double or a split
                ledger.buy_chips(floor, player)
            ledger.settle(floor, player, stack.bet, stack.spot)
            net += stack.spot.payout - stack.spot.stake - stack.spot.added
    staking.level = level_after(spread, staking, before, net)
    if player.has_behaviour:
        floor.note_result(player)
