"""The steps of a visit: arriving, sitting down, standing up, moving on and leaving."""

from casino.core.money import UNLIMITED
from casino.core.pickers import pick
from casino.core.records import portable
from casino.floor import books, journal, ledger, planning, queues, seats, single_rounds, warm_up
from casino.floor.journal import ARRIVE, LEAVE, SIT, STAND, note, note_search, note_visit
from casino.floor.layout_rounds import time_reason
from casino.floor.layouts import set_layout_limits
from casino.floor.planning import AS_DRAWN
from casino.floor.state import Floor, GroupState, Player, PlayerStreams, Preference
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


@portable
def arrive(floor: Floor, group: GroupState, player: Player) -> None:
    """Begin the visit of the group's next guest, on a blank record or on one that has been left."""
    group.admitted += 1
    begin(floor, group, player, warm_up.stream_offset(floor) + group.admitted - 1, AS_DRAWN)


@portable
def begin(floor: Floor, group: GroupState, player: Player, index: int, bankroll: int) -> None:
    """Begin a visit whose streams have this index. The bankroll may be AS_DRAWN."""
    player.group, player.streams.index = group, index
    player.route.reset()
    _start_streams(player.streams, group, floor.replication)
    planning.plan_visit(player, bankroll)
    player.balance = player.wallet = player.plan.bankroll
    player.route.search_began_ms = floor.now
    _open_account(floor, player, floor.now)
    if floor.is_warming_up:
        warm_up.enrol(floor, player)


@portable
def carry_on(floor: Floor, player: Player) -> None:
    """Bring a guest who was held over from the warm-up into the period, with money and chips."""
    assert floor.warm_up
    route, warm_up_ms = player.route, floor.warm_up.duration_ms
    warm_up.strike_off(floor, player)
    route.search_began_ms = min(route.search_began_ms - warm_up_ms, 0)
    route.early_rounds = player.account.rounds
    _open_account(floor, player, player.visit.arrived_ms - warm_up_ms)
    player.visit.waited_ms = route.search_began_ms  # which cancels the wait before time 0


@portable
def _open_account(floor: Floor, player: Player, arrived_ms: int) -> None:
    """Begin all that goes into the player's row."""
    player.account.reset()
    player.visit.reset()
    player.visit.arrived_ms, player.visit.start_cents = arrived_ms, player.balance
    player.number = floor.totals.arrivals
    player.visit.person_id = -1 - player.number  # so that no two strangers count as one person
    floor.totals.arrivals += 1
    note(floor, player, ARRIVE, ledger.chips_of(player))


@portable
def sit(floor: Floor, player: Player, preference: Preference) -> None:
    """Seat the player in the seat that the pit has set aside for them."""
    sitting, table = player.sitting, seats.choose_table(preference.pit)
    sitting.reset()
    seats.take_lowest_seat(table, player)
    sitting.is_seated, sitting.preference, sitting.table = True, preference, table
    sitting.book = table.books[table.books_in_use - 1]
    sitting.stream = table.stream if table.pit.shares_draws else player.streams.draws
    books.count_seats(sitting.book, floor.now, 1)
    journal.begin_sitting_row(floor, player)
    player.visit.table = table.number
    player.visit.sittings += 1
    player.visit.waited_ms += floor.now - player.route.search_began_ms
    planning.plan_sitting(player, preference)
    sitting.last_round = player.account.rounds + player.plan.rounds
    sitting.stay_ends_ms = floor.now + player.plan.stay_ms
    sitting.deadline_ms = min(sitting.stay_ends_ms, preference.pit.closes_ms)
    _prepare_to_bet(player, preference)
    note(floor, player, SIT, 0)
    note_search(floor, player, preference.pit, False)


@portable
def _start_streams(streams: PlayerStreams, group: GroupState, replication: int) -> None:
    streams.visit.start(group.visit_key, replication, streams.index)
    if len(group.plans_key):
        streams.plans.start(group.plans_key, replication, streams.index)
    if len(group.bets_key):
        streams.bets.start(group.bets_key, replication, streams.index)
    if len(group.shares_key):
        streams.shares.start(group.shares_key, replication, streams.index)
    if len(group.draws_key):
        streams.draws.start(group.draws_key, replication, streams.index)
    if len(group.jackpots_key):
        streams.jackpots.start(group.jackpots_key, replication, streams.index)


@portable
def _prepare_to_bet(player: Player, preference: Preference) -> None:
    sitting, staking, policy = player.sitting, player.staking, preference.policy
    staking.strategy, staking.goal = policy.strategy, player.plan.goal
    staking.share, staking.whole, staking.ramp = policy.share.amount, policy.whole, policy.ramp
    unit, sitting.has_layout = staking.unit, len(preference.layouts) > 0
    heed_limits(player)
    # Who has only changed tables goes on with their betting system, but not with their count.
    if not player.route.is_displaced or staking.unit != unit or policy.strategy == HI_LO:
        staking.level = 0
    player.route.is_displaced = False
    player.spread.player_state = player.game_states[preference.pit.state_number]
    player.spread.player_state.reset()
    bets = preference.layouts[0].places[0].bets if sitting.has_layout else preference.bets
    sitting.bet = bets[0]
    if not player.account.handle:
        player.account.edge = sitting.bet.edge


@portable
def heed_limits(player: Player) -> None:
    """Fit the player's stakes, and the balance at which they stop, to their table's limits."""
    plan, staking, pit = player.plan, player.staking, player.sitting.preference.pit
    if player.sitting.has_layout:
        set_layout_limits(staking, plan.base, pit.min_bet)
        staking.least *= player.sitting.preference.outlay
    else:
        set_limits(staking, plan.base, pit.min_bet, pit.max_bet)
    player.sitting.lowest = lowest_balance(plan, staking.least)


@portable
def wants_chips(floor: Floor, player: Player) -> bool:
    """Return whether a player has dropped out of the rounds only to see a cashier."""
    return player.sitting.needs_chips and single_rounds.plays_on(floor, player)


@portable
def stand(floor: Floor, player: Player) -> None:
    """End the sitting. Where several reasons apply at once, the first here is named."""
    sitting = player.sitting
    reason = money_reason(player.balance, player.staking.least, sitting.lowest, player.plan.goal)
    if reason == PLAYING:
        reason = sitting.leaving_for
    if reason == PLAYING:
        reason = time_reason(floor, player)
    player.visit.reason = CLOSING if reason == PLAYING else reason
    sitting.is_seated = False
    seats.give_up_seat(sitting.table, player)
    books.count_seats(sitting.book, floor.now, -1)
    ledger.give_back(floor, player)
    if sitting.table.is_staffed:
        queues.free_a_seat(floor, sitting.table.pit)
    note(floor, player, STAND, 0)
    journal.note_sitting(floor, player)


@portable
def moves_on(floor: Floor, player: Player) -> bool:
    """Return whether a player who has just stood up looks for another seat, and choose where."""
    sitting, route, reason = player.sitting, player.route, player.visit.reason
    route.search_began_ms = floor.now
    route.is_displaced = (
        (route.is_displaced or warm_up.is_ending(floor))
        and reason == CLOSING
        and time_reason(floor, player) == CLOSING  # their last bets may have outlasted their stay
        and warm_up.is_open_to_guests(floor, sitting.table.pit)
    )
    if route.is_displaced:
        keep_rest_of_sitting(floor, player)
        return True
    if reason == CHOSE:
        route.bound_for = sitting.moving_to
    else:
        route.bound_for = _next_pit(floor, player) if reason in (ROUNDS, STAY, CLOSING) else None
    if not route.bound_for:
        return False
    route.planned_for, route.stay_word = None, player.streams.plans.word()
    return True


@portable
def keep_rest_of_sitting(floor: Floor, player: Player) -> None:
    """Have a player who has stood up go back to the same pit, for what is left of the sitting."""
    player.plan.rounds = player.sitting.last_round - player.account.rounds
    player.plan.stay_ms = player.sitting.stay_ends_ms - floor.now
    player.route.bound_for = player.sitting.preference


@portable
def _next_pit(floor: Floor, player: Player) -> Preference | None:
    """Draw a pit from the group's `then`, or None for home. All go home if none is open."""
    group, has_choice = player.group, False
    for preference in group.onward:
        if warm_up.is_open_to_guests(floor, preference.pit):
            has_choice = True
            break
    picker = group.onward_picker
    if not has_choice or not picker:
        return None
    picked = pick(picker, player.streams.plans.word())
    return group.onward[picked] if picked < len(group.onward) else None


@portable
def are_all_over(floor: Floor) -> bool:
    """Return whether the last player has left a floor that has no closing time."""
    return floor.duration_ms == UNLIMITED and floor.totals.departures == floor.totals.arrivals


@portable
def leave(floor: Floor, player: Player) -> None:
    totals, visit = floor.totals, player.visit
    totals.departures += 1
    totals.ended_ms = max(totals.ended_ms, floor.now)
    if floor.is_warming_up:
        warm_up.strike_off(floor, player)
        return
    if visit.arrived_ms >= 0:
        totals.visits += 1
        totals.turned_away += visit.reason == NO_SEAT
        totals.found_closed += visit.found_closed
        totals.priced_out += visit.reason == PRICED_OUT
    note(floor, player, LEAVE, 0)
    note_visit(floor, player)
