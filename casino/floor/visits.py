"""The steps of a visit: arriving, sitting down, standing up, moving on and leaving."""

from casino.core.pickers import pick
from casino.core.records import portable
from casino.floor import books, ledger, planning, queues, rounds, seats, warm_up
from casino.floor.journal import ARRIVE, LEAVE, SIT, STAND, note, note_search, note_visit
from casino.floor.layout_rounds import time_reason
from casino.floor.layouts import set_layout_limits
from casino.floor.state import NO_TABLE, Floor, GroupState, Player, Preference
from casino.floor.stopping import (
    CHOSE,
    CLOSING,
    NO_SEAT,
    PLAYING,
    PRICED_OUT,
    ROUNDS,
    STAY,
    lowest_balance,
    money_reason,
)
from casino.floor.strategies import HI_LO, set_limits

FIRST_INVITED = 2**40


@portable
def arrive(floor: Floor, group: GroupState, player: Player) -> None:
    """`player` is a blank record, or that of someone who has left."""
    player.group, player.has_rebate = group, group.rebate.parts > 0
    if player.is_invited:  # they are counted apart, so that the others keep their draws
        player.index = FIRST_INVITED + group.invited
        group.invited += 1
    else:
        player.index = warm_up.stream_offset(floor) + group.admitted
        group.admitted += 1
    planning.plan_visit(floor, player)
    player.balance = player.wallet = player.plan.bankroll
    player.bound_for, player.is_displaced, player.has_streams = None, False, False
    player.arrived_ms = player.search_began_ms = floor.now
    player.waited_ms = player.early_rounds = 0
    _open_account(floor, player)
    if floor.is_warming_up:
        warm_up.enrol(floor, player)


@portable
def carry_on(floor: Floor, player: Player) -> None:
    """A guest who was held over from the warm-up comes into the period, with money and chips."""
    assert floor.warm_up
    warm_up.strike_off(floor, player)
    player.arrived_ms -= floor.warm_up.duration_ms
    player.search_began_ms = min(player.search_began_ms - floor.warm_up.duration_ms, 0)
    player.waited_ms = player.search_began_ms  # which cancels the part of the wait before time 0
    player.early_rounds = player.rounds
    floor.totals.held_over += 1
    _open_account(floor, player)


@portable
def _open_account(floor: Floor, player: Player) -> None:
    """Begin all that goes into the player's row."""
    player.number, player.start = floor.totals.arrivals, player.balance
    floor.totals.arrivals += 1
    player.correction = player.rebate_luck = player.expected_rebate = 0.0
    player.new_chips = player.rounds = player.wagers = player.handle = player.sittings = 0
    player.edge, player.more_theo, player.breakage, player.comps, player.rebate = 0.0, 0.0, 0, 0, 0
    player.table_number, player.found_closed, player.cashier_ms = NO_TABLE, False, 0
    note(floor, player, ARRIVE, ledger.chips_of(player))


@portable
def sit(floor: Floor, player: Player, preference: Preference) -> None:
    """In a seat that the pit has set aside for the player."""
    table = seats.choose_table(preference.pit)
    seats.take_lowest_seat(table, player)
    player.is_seated, player.preference = True, preference
    player.table, player.table_number = table, table.number
    player.book = table.books[table.books_in_use - 1]
    books.count_seats(player.book, floor.now, 1)
    player.waited_ms += floor.now - player.search_began_ms
    planning.plan_sitting(player, preference)
    player.last_round = player.rounds + player.plan.rounds
    player.stay_ends_ms = floor.now + player.plan.stay_ms
    player.deadline_ms = min(player.stay_ends_ms, preference.pit.closes_ms)
    if not player.has_streams:
        _start_streams(floor, player)
    player.sittings += 1
    _prepare_to_bet(player)
    note(floor, player, SIT, 0)
    note_search(floor, player, preference.pit, False)


@portable
def _start_streams(floor: Floor, player: Player) -> None:
    """Once a visit, or each sitting would see the same cards."""
    group, player.has_streams = player.group, True
    if len(group.bets_key):
        player.bets_stream.start(group.bets_key, floor.replication, player.index)
    if len(group.shares_key):
        player.shares_stream.start(group.shares_key, floor.replication, player.index)
    if len(group.draws_key):
        player.draws_stream.start(group.draws_key, floor.replication, player.index)
    if len(group.jackpots_key):
        player.jackpots_stream.start(group.jackpots_key, floor.replication, player.index)


@portable
def _prepare_to_bet(player: Player) -> None:
    preference, staking, manner = player.preference, player.staking, player.preference.manner
    staking.strategy, staking.goal = manner.strategy, player.plan.goal
    staking.share, staking.whole, staking.ramp = manner.share.amount, manner.whole, manner.ramp
    unit, player.has_layout = staking.unit, len(preference.layouts) > 0
    heed_limits(player)
    # Who has only changed tables goes on with their betting system, but not with their count.
    if not player.is_displaced or staking.unit != unit or manner.strategy == HI_LO:
        staking.level = 0
    player.has_picked = player.needs_chips = player.is_displaced = False
    player.leaving_for, player.cut_short, player.moving_to = PLAYING, CLOSING, None
    player.spread.player_state = player.game_states[preference.pit.state_number]
    player.spread.player_state.reset()
    if player.has_layout:
        edge = preference.layouts[0].places[0].bets[0].edge
    else:
        player.bet, player.spot.next = preference.bets[0], None
        edge = player.bet.edge
    if not player.handle:
        player.edge = edge


@portable
def heed_limits(player: Player) -> None:
    plan, staking, pit = player.plan, player.staking, player.preference.pit
    if player.has_layout:
        set_layout_limits(staking, plan.base, pit.min_bet)
    else:
        set_limits(staking, plan.base, pit.min_bet, pit.max_bet)
    player.lowest = lowest_balance(plan, staking.least)


@portable
def wants_chips(floor: Floor, player: Player) -> bool:
    """Of a player who has dropped out of the rounds: whether it was only to see a cashier."""
    return player.needs_chips and rounds.plays_on(floor, player)


@portable
def stand(floor: Floor, player: Player) -> None:
    """Where several reasons apply at once, the first here is named."""
    reason = money_reason(player.balance, player.staking.least, player.lowest, player.plan.goal)
    if reason == PLAYING:
        reason = player.leaving_for
    if reason == PLAYING:
        reason = time_reason(floor, player)
    player.reason = CLOSING if reason == PLAYING else reason
    player.is_seated = False
    seats.give_up_seat(player.table, player)
    books.count_seats(player.book, floor.now, -1)
    ledger.give_back(floor, player)
    if player.table.is_staffed:
        queues.free_a_seat(floor, player.table.pit)
    note(floor, player, STAND, 0)


@portable
def moves_on(floor: Floor, player: Player) -> bool:
    """Of a player who has just stood up: whether they look for another seat, and where."""
    plan, reason = player.plan, player.reason
    player.search_began_ms = floor.now
    player.is_displaced = (
        (player.is_displaced or warm_up.is_ending(floor))
        and reason == CLOSING
        and time_reason(floor, player) == CLOSING  # their last bets may have outlasted their stay
        and warm_up.is_open_to_guests(floor, player.table.pit)
    )
    if player.is_displaced:  # what is left of the sitting goes with them
        plan.rounds = player.last_round - player.rounds
        plan.stay_ms = player.stay_ends_ms - floor.now
        player.bound_for = player.preference
        return True
    if reason == CHOSE:
        player.bound_for = player.moving_to
    else:
        player.bound_for = _next_pit(floor, player) if reason in (ROUNDS, STAY, CLOSING) else None
    if not player.bound_for:
        return False
    player.planned_for, player.stay_word = None, player.plans_stream.word()
    return True


@portable
def _next_pit(floor: Floor, player: Player) -> Preference | None:
    """They go home if none of the pits under `then` is open."""
    group, has_choice = player.group, False
    for preference in group.onward:
        if warm_up.is_open_to_guests(floor, preference.pit):
            has_choice = True
            break
    picker = group.onward_picker
    if not has_choice or not picker:
        return None
    picked = pick(picker, player.plans_stream.word())
    return group.onward[picked] if picked < len(group.onward) else None


@portable
def leave(floor: Floor, player: Player) -> None:
    totals = floor.totals
    totals.visits += 1
    totals.ended_ms = max(totals.ended_ms, floor.now)
    if floor.is_warming_up:
        warm_up.strike_off(floor, player)
        return
    if player.arrived_ms >= 0:
        totals.turned_away += player.reason == NO_SEAT
        totals.found_closed += player.found_closed
        totals.priced_out += player.reason == PRICED_OUT
    note(floor, player, LEAVE, 0)
    note_visit(floor, player)
