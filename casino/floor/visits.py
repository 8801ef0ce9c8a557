"""The steps of a visit: arriving, sitting down, standing up and leaving."""

from casino.core.random_values import FIXED, draw
from casino.core.records import portable
from casino.floor import books, queues, rounds, seats
from casino.floor.journal import ARRIVE, LEAVE, SIT, STAND, note, note_visit
from casino.floor.layouts import take_seat, usual_stake
from casino.floor.state import NO_TABLE, Floor, GroupState, Player, Preference
from casino.floor.stopping import (
    CLOSING,
    NO_SEAT,
    PLAYING,
    PRICED_OUT,
    limit_reason,
    lowest_balance,
    money_reason,
)
from casino.floor.strategies import set_limits


@portable
def arrive(floor: Floor, group: GroupState, player: Player) -> None:
    """`player` is a blank record, or that of someone who has left."""
    player.number, player.group, player.index = floor.totals.arrivals, group, group.admitted
    floor.totals.arrivals += 1
    group.admitted += 1
    player.visit_stream.start(group.visit_key, floor.replication, player.index)
    _draw_plan(group, player)
    player.balance = player.wallet = player.plan.bankroll
    player.new_chips = player.rounds = player.wagers = player.handle = 0
    player.edge, player.more_theo, player.breakage = 0.0, 0.0, 0
    player.table_number, player.needs_chips, player.found_closed = NO_TABLE, False, False
    player.arrived_ms, player.waited_ms, player.cashier_ms = floor.now, 0, 0
    note(floor, player, ARRIVE, 0)


@portable
def _draw_plan(group: GroupState, player: Player) -> None:
    """Each trait takes one word, random or not, so changing one leaves the others alone.

    The words after these choose the table, so a new trait needs a new stream.
    """
    plan, traits, stream = player.plan, group.traits, player.visit_stream
    plan.strategy, plan.rounds = group.strategy, group.rounds
    plan.bankroll = draw(traits.bankroll, stream.word())
    plan.base = draw(traits.base, stream.word())
    plan.usual_stake = usual_stake(group.layout, plan.base) if group.layout else plan.base
    plan.goal = draw(traits.goal, stream.word())
    plan.stop_loss = draw(traits.stop_loss, stream.word())
    plan.stay_ms = draw(traits.stay, stream.word())
    plan.buy_in = draw(traits.buy_in, stream.word())
    plan.patience_ms = draw(traits.patience, stream.word())


@portable
def sit(floor: Floor, player: Player, preference: Preference) -> None:
    """In a seat that the pit has set aside for the player."""
    table = seats.emptiest_table(preference.pit)
    seats.take_lowest_seat(table, player)
    player.is_seated, player.preference = True, preference
    player.table, player.table_number = table, table.number
    player.book = table.books[table.books_in_use - 1]
    books.count_seats(player.book, floor.now, 1)
    player.waited_ms = floor.now - player.arrived_ms
    player.deadline_ms = min(floor.now + player.plan.stay_ms, preference.pit.closes_ms)
    _prepare_to_bet(floor, player)
    note(floor, player, SIT, 0)


@portable
def _prepare_to_bet(floor: Floor, player: Player) -> None:
    group, plan, staking, pit = player.group, player.plan, player.staking, player.preference.pit
    staking.strategy, staking.level, staking.goal = plan.strategy, 0, plan.goal
    staking.share, staking.whole = group.share.amount, group.whole
    player.has_layout = len(player.preference.layouts) > 0
    player.has_picked, player.leaving_for = False, PLAYING
    if player.has_layout:
        take_seat(staking, plan.base, pit.min_bet)
        staking.ramp, player.spread.bettor.shuffles = group.ramp, -1
        player.edge = player.preference.layouts[0].places[0].bets[0].edge
    else:
        set_limits(staking, plan.base, pit.min_bet, pit.max_bet)
        player.bet, player.spot.next = player.preference.bets[0], None
        player.edge = player.bet.edge
    player.lowest = lowest_balance(plan, staking.least)
    if len(player.preference.bets) + len(player.preference.layouts) > 1:
        player.bets_stream.start(group.bets_key, floor.replication, player.index)
    if group.share.distribution != FIXED:
        player.shares_stream.start(group.shares_key, floor.replication, player.index)
    if pit.has_decisions or not pit.shares_draws:
        player.draws_stream.start(group.draws_key, floor.replication, player.index)


@portable
def wants_chips(floor: Floor, player: Player) -> bool:
    """Of a player who has dropped out of the rounds: whether it was only to see a cashier."""
    return player.needs_chips and rounds.plays_on(floor, player)


@portable
def stand(floor: Floor, player: Player) -> None:
    """Where several reasons apply at once, the first here is named."""
    plan, sat_ms = player.plan, player.arrived_ms + player.waited_ms
    reason = money_reason(player.balance, player.staking.least, player.lowest, plan.goal)
    if reason == PLAYING:
        reason = player.leaving_for
    if reason == PLAYING:
        reason = limit_reason(plan.rounds - player.rounds, sat_ms + plan.stay_ms - floor.now)
    player.reason = CLOSING if reason == PLAYING else reason
    player.is_seated = False
    seats.give_up_seat(player.table, player)
    books.count_seats(player.book, floor.now, -1)
    queues.free_a_seat(floor, player.table.pit)
    note(floor, player, STAND, 0)


@portable
def leave(floor: Floor, player: Player) -> None:
    totals = floor.totals
    totals.visits += 1
    totals.turned_away += player.reason == NO_SEAT
    totals.found_closed += player.found_closed
    totals.priced_out += player.reason == PRICED_OUT
    totals.ended_ms = max(totals.ended_ms, floor.now)
    note(floor, player, LEAVE, 0)
    note_visit(floor, player)
