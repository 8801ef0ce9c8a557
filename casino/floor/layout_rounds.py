"""The rounds of a player with a layout, or at a game that has state.

Money on the layout stays in the player's balance until its bet is resolved, but cannot be staked
again. A player who has decided to leave takes down what they may, and plays out the rest.
"""

from casino.core.pickers import choose
from casino.core.random_values import draw
from casino.core.records import inlined, portable
from casino.floor import expectation, ledger
from casino.floor.journal import PUT_DOWN, TAKE_DOWN, note_move
from casino.floor.layouts import Stack, level_after, plan_bets, set_stake
from casino.floor.state import Floor, Player
from casino.floor.stopping import (
    BROKE,
    PLAYING,
    Reason,
    limit_reason,
    lowest_balance,
    money_reason,
)
from casino.floor.strategies import is_watching
from casino.games.rounds import STAYS, Spot


@inlined
def time_reason(floor: Floor, player: Player) -> Reason:
    """Return why any player's sitting ends now, apart from money, or else PLAYING."""
    sitting = player.sitting
    rounds_left = sitting.last_round - player.account.rounds
    reason = limit_reason(rounds_left, sitting.stay_ends_ms - floor.now)
    if reason == PLAYING and (floor.now >= sitting.deadline_ms or floor.ledger.is_broke):
        return sitting.cut_short
    return reason


@inlined
def _reason_to_leave(floor: Floor, player: Player) -> Reason:
    plan, balance = player.plan, player.balance
    reason = money_reason(balance, player.staking.least, player.sitting.lowest, plan.goal)
    if reason == BROKE and player.spread.staked:  # what is on the layout may yet win
        reason = money_reason(balance, 0, lowest_balance(plan, 0), plan.goal)
    return time_reason(floor, player) if reason == PLAYING else reason


@inlined
def plays_on(floor: Floor, player: Player) -> bool:
    """Return whether the player stays for another round, if only to play out their bets."""
    if player.sitting.leaving_for == PLAYING:
        player.sitting.leaving_for = _reason_to_leave(floor, player)
        if player.sitting.leaving_for == PLAYING:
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
def place_bets(floor: Floor, player: Player) -> bool:
    """Put down what may go down now, or return False if the player stops or must see a cashier."""
    if not plays_on(floor, player):
        return False
    sitting, spread = player.sitting, player.spread
    if sitting.leaving_for != PLAYING:
        return True
    is_back_with_chips, sitting.needs_chips = sitting.needs_chips, False
    if not is_back_with_chips:
        _choose_stake(player)
    if is_watching(player.staking):
        _watch(floor, player)
        return True
    # Nobody leaves bets on the layout to see a cashier, or goes straight back to one.
    keeps_to_chips = floor.cashier_time is not None and (is_back_with_chips or spread.staked > 0)
    money = ledger.chips_of(player) if keeps_to_chips else player.balance
    wanted = spread.staked + plan_bets(spread, sitting.table.rules.phase, money)
    wanted += spread.reserved
    if wanted > ledger.chips_of(player) and not ledger.get_chips_at_once(floor, player, wanted):
        return False
    if wanted > spread.staked:
        _put_down(floor, player)
    # There is no time for a cashier in the middle of a hand.
    within_reach = ledger.chips_of(player) if floor.cashier_time else money
    spread.player_state.spare = within_reach - spread.staked
    return True


@inlined
def _choose_stake(player: Player) -> None:
    spread, staking, preference = player.spread, player.staking, player.sitting.preference
    if not player.sitting.has_picked:
        layouts = preference.layouts
        picked = choose(preference.picker, player.streams.bets) if len(layouts) > 1 else 0
        spread.layout, player.sitting.has_picked = layouts[picked], True
    if preference.draws_share:
        staking.share = draw(preference.policy.share, player.streams.shares.word())
    set_stake(spread, staking, player.balance)


@inlined
def _watch(floor: Floor, player: Player) -> None:
    """Give a counter a spot with no stake, through which the game shows them the cards."""
    spread, spot = player.spread, player.spread.stacks[0].spot
    spot.payoff, spot.player_state = spread.layout.places[0].bets[0].payoff, spread.player_state
    spot.stake = 0
    player.sitting.table.watching += 1
    floor.journal.room -= 1  # as for a wager, so that the engine still pauses to show progress


@inlined
def _put_down(floor: Floor, player: Player) -> None:
    spread = player.spread
    for at in range(len(spread.layout.places)):
        stack, spot = spread.stacks[at], spread.stacks[at].spot
        if spot.stake and not stack.is_down:
            stack.is_down = True
            spot.payoff, spot.player_state = stack.bet.payoff, spread.player_state
            spot.stage, spot.added, spot.luck = 0, 0, 0.0
            spread.staked += spot.stake
            if player.group.has_rebate:
                expectation.weigh_for_rebate(floor, player, stack.bet, spot)
            note_move(floor, player, PUT_DOWN, stack.bet, spot.stake)


@inlined
def link_spots(player: Player, others: Spot | None) -> Spot | None:
    """Return the player's spots that are down, or a watcher's one, in front of the others."""
    if is_watching(player.staking):
        player.spread.stacks[0].spot.next = others
        return player.spread.stacks[0].spot
    for stack in player.spread.stacks:
        if stack.is_down:
            stack.spot.next, others = others, stack.spot
    return others


@portable
def settle_bets(floor: Floor, player: Player) -> None:
    """Have the ledger settle each bet that was resolved, and step the strategy on their net."""
    sitting, spread, before, net = player.sitting, player.spread, player.balance, 0
    for stack in spread.stacks:
        spot = stack.spot
        if stack.is_down and spot.payout != STAYS:
            stack.is_down = sitting.has_picked = False
            spread.staked -= spot.stake
            sitting.chips_wanted = spot.stake + spot.added
            if sitting.chips_wanted > ledger.chips_of(player):  # as they added to the bet
                ledger.buy_chips(floor, player)
            ledger.settle(floor, player, stack.bet, spot)
            net += spot.payout - spot.stake - spot.added
    player.staking.level = level_after(spread, player.staking, before, net)
